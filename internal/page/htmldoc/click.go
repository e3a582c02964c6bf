package htmldoc

import "strings"

// A Click is what a page's scripts do when a link is clicked.
type Click byte

// The values of Click.
const (
	Navigates Click = iota
	Confirms        // they ask first
	Submits         // they send another method than GET
)

func clickOf(t *tag) (click Click) {
	for _, name := range [...]string{"data-method", "data-turbo-method"} {
		if method := t.get(name); method != "" && !strings.EqualFold(method, "get") {
			return Submits
		}
	}
	if t.has("data-confirm") || t.has("data-turbo-confirm") || t.has("hx-confirm") || strings.Contains(strings.ToLower(t.get("onclick")), "confirm") {
		return Confirms
	}
	return Navigates
}

// Click tells what an anchor's attributes say.
func (l *Link) Click() Click {
	if l.markup == "" {
		return l.click
	}
	var t tag
	t.read(l.markup, len("<"))
	return clickOf(&t)
}
