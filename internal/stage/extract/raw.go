package extract

import (
	"encoding/json"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// ownSite follows the links within each page's own site.
var ownSite, _ = (&weburl.ScopeOptions{}).Scope(nil) // fails only on patterns and sites

// readAlone returns a page with its facts, and its targets, under the default options.
func readAlone(page record.Record, scope *weburl.Scope) (*record.Record, []target) {
	l := &linker{options: &Options{Scope: scope, Warn: func(string, ...any) {}}}
	l.read(&page, nil)
	return &page, l.targets
}

// Refresh returns the URL to which a page sends a browser on, or "".
func Refresh(page *record.Record) string {
	scope, _ := (&weburl.ScopeOptions{KeepParams: true}).Scope(nil) // fails only on patterns and sites
	read, _ := readAlone(*page, scope)
	return read.Refresh
}

// CompareRaw notes in a rendered page what a robot without scripts would get instead, from the page as it was fetched.
func CompareRaw(rendered, fetched *record.Record) {
	before, oldTargets := readAlone(*fetched, ownSite)
	after, targets := readAlone(*rendered, ownSite)
	raw := map[string]any{}
	for name, values := range map[string][2]any{
		"title": {before.Title, after.Title}, "canonical": {before.Canonical, after.Canonical}, "noindex": {before.NoIndex, after.NoIndex},
		"words": {before.Words, after.Words}, "links": {before.Links, after.Links},
	} {
		if values[0] != values[1] {
			raw[name] = values[0]
		}
	}
	if len(raw) > 0 {
		text, _ := json.Marshal(raw) // of texts, numbers and a flag
		rendered.Raw = record.JSON(text)
	}
	had := map[string]bool{weburl.Document(rendered.URL): true}
	for _, t := range oldTargets {
		had[t.URL] = true
	}
	for _, t := range targets {
		if isInternal := !t.External && t.Skip == ""; isInternal && t.link.Kind == record.KindA && !had[t.URL] && !weburl.IsRoute(t.URL) {
			rendered.ScriptLinks = appendNew(rendered.ScriptLinks, t.URL)
		}
	}
	slices.Sort(rendered.ScriptLinks)
}
