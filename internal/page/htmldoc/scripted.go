package htmldoc

import (
	"slices"
	"strings"
	"sync"

	"pipecrawl/internal/base/record"
)

var parsers = sync.Pool{New: func() any { return new(Parser) }}

// NeedsJS reports whether a page that a browser has not yet rendered looks as
// if its scripts build its content or its links.
func NeedsJS(page *record.Record) bool {
	p := parsers.Get().(*Parser)
	defer parsers.Put(p)
	return p.Parse(page).Facts.NeedsJS
}

// Text is measured in bytes other than white space.
const (
	fewLinks        = 3
	fewWords        = 120
	littleText      = 200
	menuLinks       = 15 // with more than a menu's worth of links, little text is just an index
	manyLinks       = 40 // beside so many, a script that writes links is taken for decoration
	placeholderText = 40 // as in "Loading…"
)

// signs are the evidence for NeedsJS.
type signs struct {
	scripts     bool
	writesLinks bool // an inline script does
	emptyMount  bool // the element in which an application would live is empty
	refresh     bool
	headedMain  bool // the main region has an h1 with text, which an application's shell has not
	links       int

	inMount bool
	mountAt int // in the visible text
}

func (s *signs) needJS(text, words int) bool {
	sparse := s.links == 0 || s.links < fewLinks && words < fewWords || text < littleText && s.links < menuLinks && !s.headedMain
	return s.scripts && (s.emptyMount || s.writesLinks && s.links < manyLinks || sparse && !s.refresh)
}

func (s *signs) start(t *tag, text int) {
	s.inMount, s.mountAt = false, text
	switch t.name {
	case "app-root":
		s.inMount = true
	case "div", "main":
		s.inMount = isMount(t.get("id"))
	}
}

const longestMount = 32 // more than any id below takes, with its quotes

func isMount(id string) bool {
	switch id {
	case "root", "app", "__next", "__nuxt", "___gatsby", "q-app", "svelte":
		return true
	}
	return false
}

func (s *signs) end(text visibleText) {
	s.emptyMount = s.emptyMount || s.inMount && text[s.mountAt:].shorterThan(placeholderText)
	s.inMount = false
}

func (s *signs) link(href string) {
	if href != "" && href[0] != '#' && !strings.HasPrefix(href, "javascript:") {
		s.links++
	}
}

func (s *signs) script(code string) {
	s.scripts = s.scripts || !isBlank(code)
	if s.writesLinks || !strings.Contains(code, "href") {
		return
	}
	s.writesLinks = containsAny(code, `createElement("a")`, `createElement('a')`) ||
		strings.Contains(code, "<a ") && containsAny(code, "innerHTML", "insertAdjacentHTML", "document.write")
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// runs tells a script from data, such as JSON-LD.
func runs(script *tag) bool {
	kind := strings.ToLower(strings.TrimSpace(script.get("type")))
	return kind == "" || kind == "module" || containsAny(kind, "javascript", "ecmascript")
}
