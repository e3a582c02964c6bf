package htmldoc

import (
	"regexp"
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
	scripts         bool
	writesLinks     bool // an inline script does
	emptyMount      bool // the element in which an application would live is empty
	refresh         bool
	headed          bool // the main region or the application has an h1 with text, which a shell has not
	generated       bool // the page names its generator, which has written its text
	hasMount, hasH1 bool
	links           int

	streams         bool // React sends the page in parts, and so its tags may stand in the body
	notFound        bool // Next.js has found that out after the status was sent
	docsify         bool
	noscriptRefresh *Link
	navigations     []string // short scripts that set the location

	inMount bool
	mountAt int // in the visible text
}

func (s *signs) needJS(text, words int) bool {
	isDocument := s.generated && words > 0 || s.hasH1 && words >= fewWords
	unlinked := s.links == 0 || s.links < fewLinks && words < fewWords
	sparse := !isDocument && (unlinked || text < littleText && s.links < menuLinks && !s.headed)
	return s.scripts && (s.emptyMount || s.writesLinks && s.links < manyLinks || sparse && !s.refresh)
}

func (s *signs) start(t *tag, text int) {
	s.inMount, s.mountAt = false, text
	switch t.name {
	case "app-root":
		s.inMount = true
	case "div", "main":
		s.inMount = isMount(t.get("id"))
	case "h1":
		s.hasH1 = true
	}
	s.hasMount = s.hasMount || s.inMount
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
	s.emptyMount = s.emptyMount || s.inMount && !text[s.mountAt:].longerThan(placeholderText-1)
	s.inMount = false
}

func (s *signs) link(href string) {
	if href != "" && href[0] != '#' && !strings.HasPrefix(href, "javascript:") {
		s.links++
	}
}

func (s *signs) script(code string) {
	s.scripts = s.scripts || !isBlank(code)
	s.streams = s.streams || containsAny(code, "$RC(", "self.__next_f")
	s.docsify = s.docsify || strings.Contains(code, "$docsify")
	s.notFound = s.notFound || strings.Contains(code, "$RX(") && givesUp.MatchString(code)
	if len(code) < longestStub && len(s.navigations) < 8 && setsLocation(code) {
		s.navigations = append(s.navigations, strings.Clone(code))
	}
	if s.writesLinks || !strings.Contains(code, "href") {
		return
	}
	s.writesLinks = containsAny(code, `createElement("a")`, `createElement('a')`) ||
		strings.Contains(code, "<a ") && containsAny(code, "innerHTML", "insertAdjacentHTML", "document.write")
}

// React hands the digest of an error to the browser in a template, or later in a call.
var (
	notFoundDigests = []string{"NEXT_HTTP_ERROR_FALLBACK;404", "NEXT_NOT_FOUND"}
	givesUp         = regexp.MustCompile(`\$RX\("[^"]*", *"(` + strings.Join(notFoundDigests, "|") + `)"`)
)

const longestStub = 2000 // bytes of a script that only sends the browser on

func setsLocation(code string) bool {
	return strings.Contains(code, "location") && containsAny(code, "location.replace(", "location.assign(", "location.href =", "location.href=", "location =", "location=")
}

func (s *signs) navigatesTo(href string) bool {
	return slices.ContainsFunc(s.navigations, func(code string) bool {
		return containsAny(strings.ReplaceAll(code, `\/`, "/"), `"`+href, "'"+href, "`"+href)
	})
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// runs tells a script from data, such as JSON-LD.
func runs(script *tag) bool {
	kind := strings.ToLower(strings.TrimSpace(script.get("type")))
	return kind == "" || kind == "module" || containsAny(kind, "javascript", "ecmascript")
}
