package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
)

const maxScriptLinks = 50

// ownSite takes each page's own site for the scope.
var ownSite, _ = new(weburl.ScopeOptions).Scope(nil) // fails only on patterns and sites

// A reading is what a robot takes from one form of a page.
type reading struct {
	facts map[string]any
	links map[string]bool // true for an anchor within the site
}

func readPage(page *record.Record) reading {
	doc, scope, own := new(htmldoc.Parser).Parse(page), ownSite.For(page.URL), weburl.NewBase(page.URL, nil)
	base, links, canonical := own.Rebase(doc.Base), map[string]bool{}, ""
	for _, link := range doc.Links {
		url, err := base.Resolve(link.Href)
		if err != nil {
			continue
		}
		to := scope.Link(url, 0)
		if link.Kind == record.KindCanonical && !link.InBody {
			canonical = cmp.Or(canonical, to.URL)
		}
		isInternal := !to.External && to.Skip == "" && to.URL != weburl.Document(page.URL)
		links[to.URL] = links[to.URL] || isInternal && link.Kind == record.KindA
	}
	f := &doc.Facts
	return reading{map[string]any{"title": f.Title, "canonical": canonical, "noindex": f.NoIndex, "words": f.Words, "links": len(links)}, links}
}

// compareRaw notes in a rendered page what a robot without scripts gets instead.
func compareRaw(rendered, fetched *record.Record) {
	before, after := readPage(fetched), readPage(rendered)
	maps.DeleteFunc(before.facts, func(name string, value any) bool { return value == after.facts[name] })
	if len(before.facts) > 0 {
		text, _ := json.Marshal(before.facts) // of texts, numbers and a flag
		rendered.Raw = record.JSON(text)
	}
	maps.DeleteFunc(after.links, func(url string, isAnchor bool) bool {
		_, had := before.links[url]
		return had || !isAnchor
	})
	added := slices.Sorted(maps.Keys(after.links))
	rendered.ScriptLinks = added[:min(len(added), maxScriptLinks)]
}
