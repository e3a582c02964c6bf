package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/record"
)

const optionsFlag = "options"

// OptionsFile gives a command the flag --options, which Parse then obeys.
func OptionsFile(flags *pflag.FlagSet) {
	flags.String(optionsFlag, "", "take options from `FILE`, one a line and without quotes; the command line wins")
}

// Typed reports whether a word, such as --exclude=false, stands on the command line or in its options file.
func (env Env) Typed(word string) bool {
	return slices.Contains(env.Args, word) || slices.Contains(*env.fileWords, word)
}

// readOptions sets the flags of an options file that the command line has not. It returns the arguments: the command line's, or else the file's.
func (env Env) readOptions() ([]string, error) {
	file, args := env.Flags.Lookup(optionsFlag), env.Flags.Args()
	if file == nil || !file.Changed {
		return args, nil
	} else if file.Value.String() == "" {
		return nil, Usagef("--options needs a file")
	}
	typed := map[*pflag.Flag]bool{}
	env.Flags.Visit(func(f *pflag.Flag) { typed[f] = f != file })
	lines := record.OpenFiles(file.Value.String())
	defer lines.Close()
	for {
		line, err := lines.Line()
		if errors.Is(err, io.EOF) {
			return args, nil
		} else if err != nil {
			return nil, fmt.Errorf("--options: %w", err)
		}
		text := strings.TrimSpace(strings.TrimSuffix(string(line.Text), ` \`)) // as pasted from a script
		if arg := valueOf(text); text != "" && text[0] != '-' {
			if !isArgument(arg) {
				return nil, Usagef("%s:%d: an option starts with --", line.File, line.Number)
			} else if env.Flags.NArg() == 0 {
				args = append(args, arg)
			}
		} else if err := env.setOption(text, typed); err != nil {
			return nil, Usagef("%s:%d: %v", line.File, line.Number, err)
		}
	}
}

var (
	optionLine = regexp.MustCompile(`^(--?)([^\s=]*)(=|\s*)(.*)$`)
	quoted     = regexp.MustCompile(`^(?:'([^']*)'|"([^"]*)")(?:\s+#.*)?$`)
	comment    = regexp.MustCompile(`\s+#.*|^#(\s.*)?$`) // so a value can be #app
	isArgument = regexp.MustCompile(`^[^\s=]*[./][^\s]*$`).MatchString
)

// valueOf takes away a comment, and the quotes that people write out of habit.
func valueOf(text string) string {
	if match := quoted.FindStringSubmatch(text); match != nil {
		return match[1] + match[2]
	}
	return comment.ReplaceAllString(text, "")
}

func (env Env) setOption(line string, typed map[*pflag.Flag]bool) error {
	parts := optionLine.FindStringSubmatch(line)
	if parts == nil {
		return errors.New("that is no option")
	}
	name, hasEquals, value := parts[2], parts[3] == "=", valueOf(parts[4])
	f := env.Flags.Lookup(name)
	if parts[1] == "-" && len(name) == 1 {
		f = env.Flags.ShorthandLookup(name)
	}
	switch {
	case f == nil:
		return fmt.Errorf("unknown option %s%s; %ssee %s --help", parts[1], name, env.meant(name), env.Command())
	case f.Name == optionsFlag:
		return errors.New("one options file cannot name another")
	case typed[f]:
		return nil
	case f.NoOptDefVal != "" && !hasEquals && value != "" && value[0] != '#':
		return fmt.Errorf("--%s takes no value; write one option a line", f.Name)
	case f.NoOptDefVal != "" && !hasEquals:
		value = f.NoOptDefVal
	case value == "":
		return fmt.Errorf("--%s needs a value on its line", f.Name)
	case hasEquals:
		*env.fileWords = append(*env.fileWords, "--"+f.Name+"="+value)
	}
	return env.Flags.Set(f.Name, value)
}
