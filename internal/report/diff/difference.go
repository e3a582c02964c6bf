package diff

import (
	"fmt"
	"strings"

	"pipecrawl/internal/page/verdict"
)

// The values of Change.
const (
	Removed     = "removed"
	Misdirected = "misdirected"
	Broken      = "broken"
	Added       = "added"
	Changed     = "changed"
	Moved       = "moved"
	Fixed       = "fixed"
)

// Changes lists them, the worst first.
var Changes = []string{Removed, Misdirected, Broken, Added, Changed, Moved, Fixed}

// A Difference is one thing that happened to a URL.
type Difference struct {
	URL     string         `json:"url"`
	Change  string         `json:"change"`
	To      string         `json:"to,omitempty"` // where its redirects end
	Status  int            `json:"status,omitempty"`
	Error   string         `json:"error,omitempty"`
	Detail  string         `json:"detail,omitempty"`
	Old     map[string]any `json:"old,omitempty"`
	New     map[string]any `json:"new,omitempty"`
	Suggest string         `json:"suggest,omitempty"` // the URL that holds the old content now
	Text    []Passage      `json:"text,omitempty"`
}

// TurnedNoIndex reports whether the page was open to search engines, and no longer is.
func (d *Difference) TurnedNoIndex() bool { return d.New["noindex"] == true }

// Explain puts into words what a difference holds beside its URLs.
func (d *Difference) Explain() string {
	var parts []string
	if d.Status != 0 || d.Error != "" {
		parts = append(parts, verdict.Answer(d.Status, d.Error))
	}
	if d.Detail != "" {
		parts = append(parts, d.Detail)
	}
	for _, f := range facts {
		switch is, changed := d.New[f.name]; {
		case !changed:
		case f.name == "main_hash":
			parts = append(parts, "main text")
		case f.name == "targets":
			parts = append(parts, "links or pictures")
		case f.name == "bytes":
			parts = append(parts, fmt.Sprintf("size: %.0f -> %.0f bytes", d.Old[f.name], is))
		default:
			parts = append(parts, fmt.Sprintf("%s: %#v -> %#v", f.name, d.Old[f.name], is))
		}
	}
	return strings.Join(parts, "; ")
}
