package sitemap

import (
	"regexp"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result/round"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
)

// evidence is what crawl directories know of a page beyond its record. Without a crawl it knows nothing.
type evidence struct {
	crawls     []*crawldir.Snapshot
	notFound   map[string]record.Record // by site: its answer of 200 to a URL that cannot exist
	errorPages map[string]bool          // by plainPath: where such a URL is redirected to
	starts     map[string]bool          // by plainPath
	spent      []*trap.Spent
	snapshots  round.Snapshots
}

func openEvidence(crawls []*crawldir.Snapshot) (*evidence, error) {
	e := &evidence{crawls: crawls, notFound: map[string]record.Record{}, errorPages: map[string]bool{}, starts: map[string]bool{}}
	for _, crawl := range crawls {
		if err := e.add(crawl); err != nil {
			e.close()
			return nil, err
		}
	}
	return e, nil
}

func (e *evidence) add(crawl *crawldir.Snapshot) error {
	for _, start := range crawl.Sites {
		e.starts[plainPath(start)], e.starts[weburl.Site(start)] = true, true
	}
	err := crawl.NotFound(func(answer *record.Record) error {
		if to := parsed(answer.Location); answer.Redirect() && to != "" {
			e.errorPages[plainPath(to)] = true
		} else if answer.OK() && answer.HTML() && !isShell(answer) {
			e.notFound[weburl.Site(answer.URL)] = record.Record{Title: answer.Title, Hash: answer.Hash, CoreHash: answer.CoreHash, Links: answer.Links}
		}
		return nil
	})
	if err != nil {
		return err
	}
	spent, err := trap.OpenSpent(crawl.Path(crawldir.Seen))
	if err != nil {
		return err
	}
	e.spent = append(e.spent, spent)
	snapshot, err := round.Open(crawl.Dir)
	if snapshot != nil {
		e.snapshots = append(e.snapshots, snapshot)
	}
	return err
}

func (e *evidence) close() {
	for _, spent := range e.spent {
		spent.Close()
	}
	e.snapshots.Close()
}

// errorWords tell an error page from a sign-in or search page, to which sites also send unknown URLs.
var errorWords = regexp.MustCompile(`(?i)404|not.?found|error`)

// soft404 reports whether a page is what its site gives for a URL that cannot
// exist. Many sites give their home page for that, so a start URL never is.
func (e *evidence) soft404(page *record.Record) bool {
	if len(e.notFound)+len(e.errorPages) == 0 || isShell(page) || e.starts[plainPath(page.URL)] {
		return false
	}
	if e.errorPages[plainPath(page.URL)] {
		return errorWords.MatchString(strings.TrimPrefix(plainPath(page.URL), weburl.Site(page.URL)) + " " + page.Title)
	}
	// CoreHash leaves out links, which are all that some pages have. A trail of breadcrumbs may differ by a few.
	const fewLinks = 3
	answer, found := e.notFound[weburl.Site(page.URL)]
	if !found || max(page.Links-answer.Links, answer.Links-page.Links) > fewLinks {
		return false
	}
	return page.CoreHash != "" && page.CoreHash == answer.CoreHash || page.Hash != "" && page.Hash == answer.Hash && page.Title == answer.Title
}

// held reports whether a pattern that is held spent its budget on a page.
func (e *evidence) held(page *record.Record) (bool, error) {
	for _, spent := range e.spent {
		if pattern, err := spent.On(page); pattern != "" || err != nil {
			return true, err
		}
	}
	return false, nil
}

// lastmod prefers the date that a crawl keeps from round to round, even if it has none for the page.
func (e *evidence) lastmod(p *page) (string, error) {
	for _, snapshot := range e.snapshots {
		if kept, err := snapshot.Page(p.url); err != nil {
			return "", err
		} else if kept != nil {
			return kept.Lastmod, nil
		}
	}
	return p.lastmod, nil
}

// eachEntry calls visit for each URL that the sites' own sitemaps list. One that we wrote is not theirs.
func (e *evidence) eachEntry(visit func(url string) error) error {
	for _, crawl := range e.crawls {
		err := crawl.Listed(func(entry *record.Record) error {
			if entry.Rel == relPublished {
				return nil
			}
			return visit(entry.URL)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *evidence) eachLink(visit func(*record.Record) error) error {
	for _, crawl := range e.crawls {
		if err := crawl.Each(crawldir.Links, func(_ int, links *record.Reader) error { return links.EachLink(visit) }); err != nil {
			return err
		}
	}
	return nil
}
