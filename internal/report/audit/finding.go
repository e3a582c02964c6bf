package audit

import "strconv"

// A Finding is one fault in one place.
type Finding struct {
	URL      string `json:"url"` // what to fix
	Check    string `json:"check"`
	Severity string `json:"severity"`
	Target   string `json:"target,omitempty"` // the other URL
	Detail   string `json:"detail"`
	Archive  string `json:"archive,omitempty"` // the target's copy in the Wayback Machine
	Rounds   int    `json:"rounds"`            // how many in a row have had it
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Anchor   string `json:"anchor,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Template bool   `json:"template,omitempty"` // most pages have its fault

	Fault string `json:"-"` // what the findings of one fault have in common
	Pages int    `json:"-"` // how many have that fault
}

// place is where a finding is: its file and line if it has them, else its URL.
func (f *Finding) place() string {
	switch {
	case f.File == "":
		return f.URL
	case f.Line == 0:
		return f.File
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// problem says what is wrong there.
func (f *Finding) problem() string {
	if f.Target == "" || f.Target == f.URL && f.Kind == "" && f.File == "" {
		return f.Detail
	}
	if f.Archive != "" {
		return f.Target + ": " + f.Detail + "; archived copy: " + f.Archive
	}
	return f.Target + ": " + f.Detail
}
