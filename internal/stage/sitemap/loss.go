package sitemap

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// A sitemap of a site that could not all be read may lose this much of the one in place.
const (
	maxLostURLs    = 5
	maxLostPercent = 2
)

func many(urls, of int) bool { return urls > maxLostURLs && 100*urls > maxLostPercent*of }

const retryAdvice = "crawl again with --retry-failed once the site works, or use --force"

// crawlAt returns the crawl whose sitemap lies at p, or nil if that was written from a list.
func crawlAt(p place) (*crawldir.Snapshot, error) {
	if _, err := os.Stat(p.beside(crawldir.Levels)); err != nil {
		return nil, nil
	}
	crawl, err := crawldir.Read(p.dir)
	if err != nil {
		return nil, err
	}
	return crawl, nil
}

// checkScripts refuses the sitemap of an application whose scripts were not run, since that lacks what they link to.
func checkScripts(from place) error {
	crawl, err := crawlAt(from)
	if crawl == nil {
		return err
	}
	return record.OpenFiles(crawldir.Stored(crawl.Level(0, crawldir.Pages))).Each(func(page *record.Record) error {
		if !page.NeedsJS || page.Rendered || !slices.Contains(crawl.Sites, page.URL) {
			return nil
		}
		return fmt.Errorf("not published: the start page %s needs scripts that were not run, so pages may be missing; crawl with --fresh --render, or use --force", page.URL)
	})
}

// checkFirst stands in for checkLoss where there is no sitemap to compare with. If
// the site's other sitemaps led to many pages that no link does, so may one that failed.
func checkFirst(from place, urls int) error {
	crawl, err := crawlAt(from)
	if crawl == nil {
		return err
	}
	var unread gaps
	err = crawl.Unread(func(sitemap *record.Record) error {
		if failed(sitemap) {
			unread.add(sitemap.URL, sitemap.Detail)
		}
		return nil
	})
	if err != nil || unread.count == 0 {
		return err
	}
	orphans := 0
	err = crawl.Records(crawldir.Pages, func(page *record.Record) error {
		if page.Orphan && verdict.Listed(page) {
			orphans++
		}
		return nil
	})
	if err != nil || !many(orphans, urls) {
		return err
	}
	return fmt.Errorf("not published: %s of the site could not be read, such as %s, and the others list %d pages that no link leads to; %s",
		plural(unread.count, "sitemap"), unread.example, orphans, retryAdvice)
}

// Where a URL stands, for checkLoss.
const (
	inNew   = "new"
	inOld   = "old"
	fetched = "page"
	refused = "refused"
	held    = "waiting"
)

// checkLoss refuses to drop many URLs on the word of a crawl that could not read all of its site,
// and to drop URLs only because it did not reach them.
func checkLoss(from, to place) error {
	crawl, err := crawlAt(from)
	if crawl == nil {
		return err
	}
	urls := newSorter()
	defer closeSorter(urls)
	mark := func(url, where string) error {
		if parsed, err := weburl.Parse(url); err == nil {
			url = parsed
		}
		return urls.Add([]byte(weburl.Strict(url)), []byte(where))
	}
	var unread gaps
	cut := crawl.Outcome == crawldir.StillHeld || crawl.DepthCut
	if err := unread.find(crawl, mark); err != nil || unread.count+unread.refusals == 0 && !cut {
		return err
	}
	for name, where := range map[string]string{crawldir.Pages: fetched, crawldir.Held: held} {
		if err := crawl.Records(name, func(r *record.Record) error { return mark(r.URL, where) }); err != nil {
			return err
		}
	}
	for where, p := range map[string]place{inNew: from, inOld: to} {
		c := counter{dir: p.dir, visit: func(loc string) { _ = mark(loc, where) }} // the sorter repeats its error
		c.count(p.path())
	}

	var old, lost int
	var unreached, waiting gaps
	err = eachMarked(urls, func(url string, is map[string]bool) {
		if !is[inOld] {
			return
		}
		old++
		if is[refused] {
			unread.add(url, "refused")
		}
		if is[inNew] {
			return
		}
		lost++
		if !is[fetched] {
			unreached.add(url, "not reached")
		}
		if !is[fetched] && is[held] {
			waiting.add(url, "held")
		}
	})
	switch {
	case err != nil:
		return err
	case waiting.count > 0, cut && many(unreached.count, old):
		return fmt.Errorf("not published: %s in %s would drop out only because the crawl stopped short, such as %s; raise --pattern-budget or --max-depth, or use --force",
			plural(unreached.count, "URL"), to.path(), cmp.Or(waiting.example, unreached.example))
	case unread.count == 0 || !many(lost, old):
		return nil
	}
	return fmt.Errorf("not published: %s of the site could not be read, such as %s, and %d of the %d URLs in %s would drop out; %s",
		plural(unread.count, "URL"), unread.example, lost, old, to.path(), retryAdvice)
}

// eachMarked visits each URL with all its marks.
func eachMarked(urls *sortedset.Sorter, visit func(url string, is map[string]bool)) error {
	last, is := "", map[string]bool{}
	err := urls.Each(func(url, where []byte) error {
		if string(url) != last {
			visit(last, is)
			last = string(url)
			clear(is)
		}
		is[string(where)] = true
		return nil
	})
	visit(last, is)
	return err
}

// gaps are the parts of a site that a crawl could not read.
type gaps struct {
	count    int
	example  string
	refusals int
}

func (g *gaps) add(url, why string) {
	g.count++
	if g.count == 1 {
		g.example = fmt.Sprintf("%.200s (%.200s)", url, why)
	}
}

// find marks the pages that are merely refused. Most sites have some that always
// are, so such a page is a gap only if it was in the sitemap.
func (g *gaps) find(crawl *crawldir.Snapshot, mark func(url, where string) error) error {
	err := crawl.Unread(func(sitemap *record.Record) error {
		g.add(sitemap.URL, sitemap.Detail)
		return nil
	})
	if err != nil {
		return err
	}
	return crawl.Records(crawldir.Pages, func(page *record.Record) error {
		switch {
		case page.CheckedOnly():
		case failed(page):
			g.add(page.URL, verdict.Answer(page.Status, page.Error))
		case page.Error == "" && verdict.Of(page) == verdict.Refused:
			g.refusals++
			return mark(page.URL, refused)
		}
		return nil
	})
}

// failed reports whether a page's answer leaves open what is there.
func failed(page *record.Record) bool {
	switch page.Error {
	case "":
		return page.Status >= http.StatusInternalServerError || page.Status == http.StatusRequestTimeout || page.Status == http.StatusTooManyRequests
	case record.ErrorRobots, record.ErrorRedirectLoop, record.ErrorPrivate, record.ErrorInvalid:
		return false
	}
	return true
}
