// Package fields owns what scrape can be asked for. It is a package of its own so that
// crawl can check these options without scrape's parsers.
package fields

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/spf13/pflag"
)

// Options say what each page's record holds.
type Options struct {
	Fields         List
	Text, Markdown bool
}

// Register defines the flags. A field that is not valid fails when they are parsed.
func (o *Options) Register(flags *pflag.FlagSet) {
	*o = Options{}
	flags.Var(&o.Fields, "field", "take from each page what a CSS selector matches: `NAME=SELECTOR` for the text, NAME=SELECTOR::attr(href) for an attribute (repeatable)")
	flags.BoolVar(&o.Text, "text", false, "take each page's main text")
	flags.BoolVar(&o.Markdown, "markdown", false, "take each page's main text as Markdown")
}

// A Field is the text, or one attribute, of each element that a selector matches.
type Field struct {
	Name      string
	Selector  cascadia.SelectorGroup
	Attribute string // "" for the text

	typed string
}

var fieldForm = regexp.MustCompile(`(?s)^\s*([\pL\pN_][\pL\pM\pN_. -]*?)\s*=(.*?)(?:::text|::attr\(\s*["']?([^\s"'()]+)["']?\s*\))?\s*$`)

// Parse reads a field as it is typed.
func Parse(typed string) (Field, error) {
	match := fieldForm.FindStringSubmatch(typed)
	if match == nil || strings.TrimSpace(match[2]) == "" {
		return Field{}, errors.New("want NAME=SELECTOR or NAME=SELECTOR::attr(NAME), such as price=.price")
	}
	selector, err := cascadia.ParseGroup(strings.TrimSpace(match[2]))
	if err != nil {
		return Field{}, fmt.Errorf("%q is not a CSS selector: %w", match[2], err)
	}
	return Field{Name: match[1], Selector: selector, Attribute: match[3], typed: typed}, nil
}

// A List is the value of a repeatable flag.
type List []Field

// Set adds a field.
func (l *List) Set(typed string) error {
	f, err := Parse(typed)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(*l, func(other Field) bool { return other.Name == f.Name }) {
		return fmt.Errorf("two fields are named %q; join their selectors with a comma", f.Name)
	}
	*l = append(*l, f)
	return nil
}

// GetSlice returns the fields as they were typed.
func (l *List) GetSlice() (typed []string) {
	for _, f := range *l {
		typed = append(typed, f.typed)
	}
	return typed
}

func (l *List) String() string { return strings.Join(l.GetSlice(), " ") }

// Type is pflag's name for a flag that may be repeated.
func (l *List) Type() string { return "stringArray" }
