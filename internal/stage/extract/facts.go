package extract

import (
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/page/same"
)

// maxListed is the most URLs in a list of a page's faults.
const maxListed = 50

// setFacts gives the page what its document says, in place of what an earlier run gave it.
// The facts that name URLs are made here and in addAll, since they need the base and the scope.
func (l *linker) setFacts() {
	page, doc := l.page, l.doc
	page.SetFacts(&doc.Facts)
	if l.options.Audit && page.Counted {
		page.Sketch = same.Sketch(l.parser.MainText())
	}
	pictures := l.parser.Pictures()
	for i, source := range pictures {
		if url, ok := l.absolute(&htmldoc.Link{Href: source}); ok {
			pictures[i] = url
		}
	}
	page.Pictures, l.pictures = same.Pictures(pictures), pictures
	page.NoIndex = page.NoIndex || htmldoc.Expired(page)
	if doc.Refresh != nil {
		if url, ok := l.absolute(doc.Refresh); ok && url != page.URL {
			page.Refresh = url
		}
	}
	for i := 0; i < len(doc.NoAlt) && len(page.NoAlt) < maxListed; i++ {
		url := "data:"
		if !strings.HasPrefix(doc.NoAlt[i], url) {
			url, _ = l.absolute(&htmldoc.Link{Href: doc.NoAlt[i]})
		}
		page.NoAlt = appendNew(page.NoAlt, url)
	}
	l.setHreflang()
	l.setIDs()
}

// absolute returns a link's URL as its record has it, or else as it was written.
func (l *linker) absolute(link *htmldoc.Link) (url string, ok bool) {
	url, err := l.baseOf(link).Resolve(link.Href)
	if err != nil {
		return asWritten(link), false
	}
	return l.scope.Link(url, 0).URL, true
}

func appendNew(list []string, s string) []string {
	if len(list) == maxListed || slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

func (l *linker) setHreflang() {
	for _, alternate := range l.doc.Alternates {
		url, ok := l.absolute(&alternate.Link)
		if l.isOutsideHead(&alternate.Link, "hreflang", url) {
			continue
		}
		if l.page.Hreflang == nil {
			l.page.Hreflang = map[string]string{}
		}
		if ok && !hasScheme(alternate.Href) {
			l.page.RelativeHreflang = appendNew(l.page.RelativeHreflang, url)
		}
		l.page.Hreflang[alternate.Lang] = strings.Join(appendNew(lines(l.page.Hreflang[alternate.Lang]), url), "\n")
	}
}

func hasScheme(href string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(href)), "://")
	return found && (scheme == "http" || scheme == "https")
}

// isOutsideHead notes a link that a search engine passes over for where it stands.
func (l *linker) isOutsideHead(link *htmldoc.Link, kind, url string) bool {
	if !link.InBody {
		return false
	}
	if l.page.OutsideHead == nil {
		l.page.OutsideHead = map[string]string{}
	}
	if l.page.OutsideHead[url] == "" && len(l.page.OutsideHead) < maxListed {
		l.page.OutsideHead[url] = kind + " after " + l.doc.HeadEnd
	}
	return true
}

// setTargets comes last, since it needs the links and the canonical.
func (l *linker) setTargets() {
	if !l.page.Counted {
		return
	}
	l.sum.Reset(l.page.URL, l.page.Canonical)
	for _, url := range l.inContent {
		if url != l.page.URL {
			l.sum.Add(url)
		}
	}
	for _, url := range l.pictures {
		if !strings.HasPrefix(url, "data:") {
			l.sum.Add(url)
		}
	}
	l.page.Targets = l.sum.Hash()
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// addCanonical lists them all only if the first that is usable does not tell all.
func (l *linker) addCanonical(link *htmldoc.Link) {
	url, ok := l.absolute(link)
	if l.isOutsideHead(link, "canonical", url) {
		return
	}
	if ok && l.page.Canonical == "" {
		l.page.Canonical = url
	}
	l.canonicals = appendNew(l.canonicals, url)
	if url != l.page.Canonical || len(l.canonicals) > 1 {
		l.page.Canonicals = l.canonicals
	}
}

// A fragment is one that a page's links name. One without a URL is an id of the page.
type fragment struct{ url, name string }

func (l *linker) setIDs() {
	l.fragments = nil
	if l.parser.IDs {
		l.fragments = make(map[fragment]bool, len(l.doc.IDs))
	}
	for _, id := range l.doc.IDs {
		if key := (fragment{name: id}); !l.fragments[key] {
			l.fragments[key], l.page.IDs = true, append(l.page.IDs, id)
			l.size += len(id)
		}
	}
}

// addFragment lists the fragment of a link to url, unless that is an id of the page itself.
func (l *linker) addFragment(url string, link *htmldoc.Link) {
	_, name, _ := strings.Cut(link.Href, "#")
	key := fragment{url, strings.TrimRight(name, " \t\n\f\r")}
	if key.name == "" || len(key.name) > weburl.MaxLength || url == l.page.URL && l.fragments[fragment{name: key.name}] || l.fragments[key] {
		return
	}
	l.fragments[key], l.page.Fragments = true, append(l.page.Fragments, url+"#"+key.name)
	l.size += len(url) + len(key.name)
}

// Refresh returns the URL to which a page sends a browser on at once, or "".
func Refresh(page *record.Record) string {
	scope, _ := (&weburl.ScopeOptions{KeepParams: true}).Scope(nil) // fails only on patterns and sites
	read := *page
	l := &linker{options: &Options{Scope: scope, Warn: func(string, ...any) {}}}
	if l.read(&read, nil); read.Refresh == "" || l.doc.Refresh.Delayed {
		return ""
	}
	return read.Refresh
}
