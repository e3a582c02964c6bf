package health

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"pipecrawl/internal/base/weburl"
)

const (
	// mostUnusual is how many unusual answers in a row get a second look, before they count as usual for the site.
	mostUnusual  = 2
	mostSections = 16
)

// pages are what a control can ask for.
type pages struct {
	Start    Answer    `json:"start,omitzero"`  // the first that worked
	Recent   [2]Answer `json:"recent,omitzero"` // the last two that were unlike it and each other, newest first
	Sections []Section `json:"sections,omitempty"`
	SignedIn bool      `json:"signed_in,omitempty"`
	Unusual  int       `json:"unusual,omitempty"`
}

// A Section is a page that has worked while signed in, and stands for those whose paths begin alike.
type Section struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Public  bool   `json:"public,omitempty"`  // it is known to be served without credentials
	Private bool   `json:"private,omitempty"` // it is known not to be
}

// A turn is the controls that are asked for one after another, until one passes.
type turn struct {
	pages   []Answer // still to be asked for
	failed  []string
	deleted int // of those, the ones that are gone, have moved or need a sign-in
	refused int
	first   *Failure // how the first failed
}

func (t *turn) fail(got Answer, f *Failure) {
	t.pages, t.failed = t.pages[1:], append(t.failed, got.URL)
	if got.Class == Gone || got.SignIn || got.Class == Redirect && !got.Elsewhere {
		t.deleted++
	}
	if t.first == nil {
		t.first = f
	}
}

// HasPage reports whether any page of the host has worked.
func (h *Host) HasPage() bool { return h.Start.URL != "" }

// SignsIn notes whether requests carry credentials. Pages that worked under the other setting are no controls.
func (h *Host) SignsIn(signedIn bool) {
	if h.SignedIn != signedIn {
		h.pages, h.unsaved = pages{SignedIn: signedIn}, true
	}
}

// Keep notes a page that is believed, for controls to ask for.
func (h *Host) Keep(page Answer) {
	h.unsaved = true
	switch {
	case page.URL == h.Start.URL && page.Kind == "":
	case page.URL == h.Start.URL || !h.HasPage():
		if page.Status == http.StatusNotModified {
			page.Links = h.Start.Links
		}
		h.Start = page
	case page.URL == h.Recent[0].URL:
		h.Recent[0] = page
	case !page.Like(h.Start) && !page.Like(h.Recent[0]):
		h.Recent = [2]Answer{page, h.Recent[0]}
	}
	if h.SignedIn {
		h.keepSection(page.URL)
	}
}

func (h *Host) keepSection(url string) {
	name, _, _ := strings.Cut(weburl.Target(url)[1:], "/")
	name = strings.TrimRightFunc(name, unicode.IsDigit)
	if slices.ContainsFunc(h.Sections, func(s Section) bool { return s.Name == name }) {
		return
	}
	if len(h.Sections) >= mostSections { // the oldest stay, and a private page is the first of them
		h.Sections = slices.Delete(h.Sections, mostSections/2, mostSections/2+1)
	}
	h.Sections = append(h.Sections, Section{Name: name, URL: url})
}

// SessionPages returns the pages that may show whether a sign-in still holds, the likeliest first.
func (h *Host) SessionPages() []Section {
	all := slices.Clone(h.Sections)
	for _, page := range h.Recent {
		if page.URL != "" && !slices.ContainsFunc(all, func(s Section) bool { return s.URL == page.URL }) {
			all = append(all, Section{URL: page.URL})
		}
	}
	return slices.DeleteFunc(all, func(s Section) bool { return s.Public })
}

// Learned notes that one of the SessionPages is public or private.
func (h *Host) Learned(page Section) {
	h.unsaved = true
	switch i := slices.IndexFunc(h.Sections, func(s Section) bool { return s.URL == page.URL }); {
	case page.Private:
		h.Sections = slices.Insert(slices.DeleteFunc(h.Sections, func(s Section) bool { return s.URL == page.URL }), 0, page)
	case i >= 0:
		h.Sections[i] = page
	}
}

func (h *Host) forget(urls []string) {
	for i, page := range h.Recent {
		if slices.Contains(urls, page.URL) {
			h.Recent[i], h.unsaved = Answer{}, true
		}
	}
}

// controls returns the pages to ask for, in turn. The start page comes last, since it is the most likely to be cached.
func (h *Host) controls(l Limits) []Answer {
	if !h.HasPage() {
		// robots.txt is often a plain file in front of an application that refuses.
		limited := h.Cause.Status == http.StatusTooManyRequests || h.Cause.Class == Busy && h.manyFail
		if l.Robots == "" || limited || h.Cause.Class < Busy {
			return nil
		}
		return []Answer{{URL: l.Robots}}
	}
	all := []Answer{h.Recent[0], h.Recent[1], h.Start}
	if h.Cause.Class == Neutral { // no page is in question
		slices.Reverse(all)
	}
	return slices.DeleteFunc(all, func(page Answer) bool {
		inQuestion := page.URL == h.Cause.URL && page.URL != h.Start.URL
		provesNothing := h.Cause.Class == Page && (page.Kind == "" || page.Like(h.Cause))
		return page.URL == "" || page.Shared || inQuestion || provesNothing || l.Excluded(page.URL)
	})
}

// passes reports whether what a page has answered as a control shows that the host works.
func (h *Host) passes(page, got Answer) bool {
	switch broken := len(h.turn.failed) - h.turn.deleted; {
	case page.Class == Neutral: // robots.txt
		return got.Class < Busy
	case got.Class == Gone && h.Cause.Class == Page: // a maintenance page would have answered here too
		return true
	case got.Class != Page, broken == len(h.Recent): // the start page alone comes from a cache
		return false
	case got.Like(page), h.turn.deleted > 0 && !got.Like(h.Cause):
		return true
	}
	return !got.fewerLinks(page) && !got.Like(h.Cause)
}

// IsShell reports whether a page is like the start page, on a site that has shown no other, as an application does.
func (h *Host) IsShell(a Answer) bool {
	return a.Like(h.Start) && h.Recent[0].Kind == "" && h.Recent[1].Kind == ""
}

// Repeats reports whether an answer is like that of another page that was kept, which is then no control: it may be a maintenance page.
func (h *Host) Repeats(a Answer) bool {
	if a.URL == h.Start.URL {
		return false
	}
	for i, page := range h.Recent {
		if page.URL != a.URL && page.Like(a) {
			h.Recent[i].Shared, h.unsaved = true, true
			return true
		}
	}
	return a.Like(h.Start)
}

// IsUnusual reports whether an answer looks like an outage's by itself: a redirect Elsewhere, or a page with far fewer links than the
// start page and the last one served. On many sites such answers are usual, so only the first few count, and a further look.
func (h *Host) IsUnusual(a Answer, again bool) bool {
	last := h.lastServed
	if last.URL == "" {
		last = h.Recent[0]
	}
	bare := a.fewerLinks(h.Start) && (again || a.URL == h.Start.URL || a.fewerLinks(last))
	switch {
	case !a.Elsewhere && !bare:
		if again { // so the first answer was wrong
			h.Unusual = 0
		}
		return false
	case again || a.URL == h.Start.URL:
		return true
	}
	h.Unusual, h.unsaved = h.Unusual+1, true
	return h.Unusual <= mostUnusual
}
