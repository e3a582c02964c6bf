package sitemap

import (
	"cmp"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result/lastmod"
	"pipecrawl/internal/store/sortedset"
)

// A selection decides which pages belong in the sitemap. Each step reads sorted
// streams side by side, so no page is held in memory:
//
//  1. read judges each page by its own record.
//  2. followCanonicals finds where each canonical ends.
//  3. foldSpellings keeps one URL of each page that has several.
//  4. pickAlternates drops the translations that are not fit for a sitemap.
type selection struct {
	known *evidence
	urls  int // in urls.txt, with repeats

	pages      *sortedset.Sorter // URL → a page, or entryMark
	canonicals *sortedset.Sorter // URL → the canonical that stands for it
	duplicates *sortedset.Sorter // URL → the spelling that stands for it
	named      *sortedset.Sorter // a translation's URL → the page that names it, its language
	alternates *sortedset.Sorter // URL → a translation's language and URL
}

func newSelection(known *evidence) *selection {
	return &selection{
		known: known, pages: sortedset.NewSorter(4*sortMemory, ""),
		canonicals: newSorter(), duplicates: newSorter(), named: newSorter(), alternates: newSorter(),
	}
}

func (s *selection) close() {
	for _, sorter := range []*sortedset.Sorter{s.pages, s.canonicals, s.duplicates, s.named, s.alternates} {
		closeSorter(sorter)
	}
}

// A page is what the selection keeps of a record.
type page struct {
	url      string
	class    string
	reason   string // why the sitemap lacks it
	next     string // where it redirects or refreshes to, else its other canonical; once decided, what is listed instead
	lastmod  string
	spelling string // is the same for the URLs of one page
	held     bool   // a held pattern spent its budget on it
	entry    bool   // the site's own sitemap lists it
}

// The classes of page. Of several records for one URL, that of the greatest class counts.
const (
	entryMark    = "0" // no page: the site's own sitemap lists the URL
	classUnknown = "1" // the crawl did not read it
	classFailed  = "2"
	classMoved   = "3"
	classLeftOut = "4" // this class and the greater ones are in urls.txt
	classCopy    = "5" // it names another URL as canonical
	classOwn     = "6"
)

func (p *page) encode() []byte {
	held := ""
	if p.held {
		held = reasonHeld
	}
	return join(p.class, p.lastmod, p.reason, p.next, p.spelling, held)
}

// decodePage returns the page that a URL's sorted values describe, or nil if there is none.
func decodePage(url string, values []string) *page {
	if len(values) == 0 || values[len(values)-1] == entryMark {
		return nil
	}
	f := strings.Split(values[len(values)-1], "\x00")
	p := &page{url: url, class: f[0], lastmod: f[1], reason: f[2], next: f[3], spelling: f[4], entry: values[0] == entryMark}
	if f[5] != "" && !p.entry {
		p.class, p.reason, p.next = classLeftOut, reasonHeld, ""
	}
	return p
}

func (s *selection) read(in *record.Reader) error {
	err := eachRecord(in, func(rec *record.Record) error {
		if rec.External {
			return nil
		}
		p, err := s.judge(rec)
		if err != nil {
			return err
		}
		if p.class >= classLeftOut {
			s.urls++
		}
		if p.class >= classCopy {
			if err := s.nameAlternates(rec); err != nil {
				return err
			}
		}
		return s.pages.Add([]byte(rec.URL), p.encode())
	})
	if err != nil {
		return err
	}
	return s.known.eachEntry(func(url string) error { return s.pages.Add([]byte(url), []byte(entryMark)) })
}

func (s *selection) judge(rec *record.Record) (p page, err error) {
	switch why := verdict.NotIndexable(rec); {
	case why == verdict.Unlisted && rec.Redirect():
		return page{class: classMoved, next: parsed(rec.Location)}, nil
	case why == verdict.Unlisted && verdict.Requested(rec) && !rec.OK():
		return page{class: classFailed}, nil
	case why == verdict.Unlisted:
		return page{class: classUnknown}, nil
	case why == verdict.Redirect:
		return page{class: classLeftOut, reason: why, next: parsed(rec.Location)}, nil
	case rec.Refresh != "":
		return page{class: classLeftOut, reason: verdict.Refresh, next: parsed(rec.Refresh)}, nil
	case s.known.soft404(rec):
		return page{class: classLeftOut, reason: verdict.SoftNotFound}, nil
	case why == verdict.Canonical:
		p = page{class: classCopy, next: parsed(rec.Canonical)}
	case why != "":
		return page{class: classLeftOut, reason: why}, nil
	default:
		p = page{class: classOwn}
	}
	// A page's Lastmod is not used: it may come from a sitemap that we wrote long ago.
	p.lastmod = lastmod.Credible(rec)
	if !verdict.Requested(rec) {
		p.lastmod = lastmod.Normal(rec.Lastmod)
	}
	p.spelling = spellingOf(rec)
	p.held, err = s.known.held(rec)
	return p, err
}

// parsed returns a URL in canonical form, or "" if it is no web URL.
func parsed(s string) string {
	url, err := weburl.Parse(s)
	if err != nil {
		return ""
	}
	return url
}

func (s *selection) decide() error {
	if err := s.followCanonicals(); err != nil {
		return err
	}
	if err := s.foldSpellings(); err != nil {
		return err
	}
	return s.pickAlternates()
}

// eachPage calls visit for each page of urls.txt, in order, as judged by its own record.
func (s *selection) eachPage(visit func(*page) error) error {
	pages := seekIn(s.pages)
	for pages.more {
		url := string(pages.Key())
		if p := decodePage(url, pages.all(url)); p != nil && p.class >= classLeftOut {
			if err := visit(p); err != nil {
				return err
			}
		}
	}
	return pages.Err()
}

// eachCanonical is eachPage after followCanonicals.
func (s *selection) eachCanonical(visit func(*page) error) error {
	canonicals := seekIn(s.canonicals)
	err := s.eachPage(func(p *page) error {
		if other := canonicals.all(p.url); len(other) > 0 {
			p.reason, p.next = verdict.Canonical, other[0]
		} else if p.class == classCopy {
			p.next = ""
		}
		return visit(p)
	})
	return cmp.Or(err, canonicals.Err())
}

// eachDecided is eachPage after foldSpellings.
func (s *selection) eachDecided(visit func(*page) error) error {
	duplicates := seekIn(s.duplicates)
	err := s.eachCanonical(func(p *page) error {
		if other := duplicates.all(p.url); len(other) > 0 {
			p.reason, p.next = reasonDuplicate, other[0]
		}
		return visit(p)
	})
	return cmp.Or(err, duplicates.Err())
}
