package result

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result/lastmod"
	"pipecrawl/internal/store/crawldir"
)

// Spent says what the seen set has recorded of the pages of held patterns.
type Spent interface {
	// On reports whether a page had nothing of its own, and whether it is of a kind whose text the site invents.
	On(page *record.Record) (empty, invented bool, err error)
	Close()
}

// OpenSpent reads that from a seen set. The policy for traps belongs to a stage, so callers pass it in.
type OpenSpent func(setDir string) (Spent, error)

// A judge decides what a URL's own records show. The zero judge knows no crawl.
type judge struct {
	crawl    *crawldir.Snapshot
	scope    string
	notFound *same.NotFound
	spent    Spent
	earlier  Rounds
	search   *searchView
	document record.Record // the last page without a route, which comes before its routes
}

func newJudge(crawl *crawldir.Snapshot, scope string, spent OpenSpent) (j *judge, err error) {
	j = &judge{crawl: crawl, scope: scope, search: newSearchView(crawl), notFound: same.NewNotFound(crawl.Sites)}
	err = crawl.NotFound(func(answer *record.Record) error {
		convertPage(answer)
		j.notFound.Add(answer)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if j.spent, err = spent(crawl.Path(crawldir.Seen)); err != nil {
		return nil, err
	}
	if j.earlier, err = Earlier(crawl.Dir); err != nil {
		j.spent.Close()
		return nil, err
	}
	return j, nil
}

func (j *judge) close() {
	j.spent.Close()
	j.earlier.Close()
}

// judge takes the dates that the site's own sitemaps have for the URL, one for each that lists it.
func (j *judge) judge(e *Entry, siteDates []string) (err error) {
	if isPageForFile(e) {
		e.Error = record.ErrorWrongType
	}
	if err := j.search.apply(e); err != nil || !e.Listed() {
		return err
	}
	if !weburl.IsRoute(e.URL) {
		j.document = e.Record
	}
	e.InSiteSitemap = len(siteDates) > 0
	e.IsStart = j.crawl != nil && e.Depth == 0 && slices.Contains(j.crawl.Sites, e.URL)
	if e.LastChange, err = j.lastChange(e, siteDates); err != nil {
		return err
	}
	if e.LeftOut, e.Instead = j.exclusion(e); e.LeftOut == SoftNotFound {
		e.Error = record.ErrorSoftNotFound
	}
	if e.LeftOut != "" || e.InSiteSitemap || j.crawl == nil {
		return nil
	}
	madeUp, err := j.isMadeUp(e)
	if madeUp {
		e.LeftOut = InHeld
	}
	return err
}

// isPageForFile reports whether HTML has come for an image, a script or a style, as from a host that answers every path.
func isPageForFile(e *Entry) bool {
	wantsFile := e.Kind == record.KindAsset && e.Rel != "preload" // which may be of a page
	return wantsFile && e.Source == Crawled && e.OK() && e.HTML() && e.Error == ""
}

// ignoresRoute reports whether a route shows what its document does without it, as a slide or a tab does.
func (j *judge) ignoresRoute(e *Entry) bool {
	return weburl.IsRoute(e.URL) && weburl.Document(e.URL) == j.document.URL && e.CoreHash == j.document.CoreHash
}

// isMadeUp reports whether a page of a held pattern is made up or a copy. One that the
// sitemap had is neither, unless it has changed and has nothing of its own any more.
func (j *judge) isMadeUp(e *Entry) (bool, error) {
	empty, invented, err := j.spent.On(&e.Record)
	if err != nil || !empty && !invented {
		return false, err
	}
	old, _, err := j.lastListed(e.URL)
	if old == nil || !old.InSitemap() {
		return true, err
	}
	changed, _ := same.Changed(&old.Record, &e.Record)
	return empty && changed, nil
}

// exclusion returns why a page belongs in no sitemap, whatever other pages there are.
func (j *judge) exclusion(e *Entry) (reason, instead string) {
	switch {
	case e.Redirect():
		return Redirect, parsed(e.Location)
	case e.Refresh != "":
		return Refresh, parsed(e.Refresh)
	case isEmpty(e):
		return Empty, ""
	case j.crawl != nil && j.notFound.Is(&e.Record) && !j.ignoresRoute(e):
		return SoftNotFound, ""
	case j.crawl != nil && j.isService(e):
		return Service, ""
	case verdict.Requested(&e.Record) && !e.HTML() && e.Type != "application/pdf":
		return NotDocument, ""
	case e.NoIndex:
		return NoIndex, ""
	case e.Forbidden != "":
		return Robots, ""
	case weburl.HasSecret(e.URL):
		return Secret, ""
	}
	return "", ""
}

var (
	// verification matches the files by which an owner proves a site to a search engine.
	verification = regexp.MustCompile(`^(google[0-9a-f]{16}|yandex_[0-9a-f]{16}|naver[0-9a-f]{32}|pinterest-[0-9a-z]{5}|baidu_verify_[\w-]+)(\.html)?$`)
	// errorFile matches the paths at which static hosts look for their error pages, and gives the folder.
	errorFile      = regexp.MustCompile(`^(.*/)(40[134]|410|50[023x]|_not-found)(\.html?|/|/index\.html?)?$`)
	languageFolder = regexp.MustCompile(`^([a-z]{2}([-_][a-zA-Z]{2,4})?/)?$`)
)

// isService reports whether a page is there for a program, not for a reader. An error page must show two of three
// signs besides its name, since an article or the 404th item of a series may have one.
func (j *judge) isService(e *Entry) bool {
	path := weburl.Target(e.URL)
	if verification.MatchString(path[strings.LastIndexByte(path, '/')+1:]) {
		return true
	}
	if !strings.Contains(path, "/4") && !strings.Contains(path, "/5") && !strings.Contains(path, "/_") {
		return false
	}
	name := errorFile.FindStringSubmatch(path)
	if name == nil {
		return false
	}
	atTop := languageFolder.MatchString(strings.TrimPrefix(name[1], j.crawl.BasePath()))
	if e.Orphan {
		return atTop || same.SaysError(&e.Record)
	}
	return atTop && same.SaysError(&e.Record)
}

// lastChange returns when a page's title or main text last changed. The date that the site claims counts
// only while we have no evidence of our own: a rebuild renews the dates of pages that it left alone.
func (j *judge) lastChange(e *Entry, siteDates []string) (string, error) {
	seen, err := time.Parse(time.RFC3339, e.At)
	if err != nil {
		seen = time.Now()
	}
	if !verdict.Requested(&e.Record) {
		return lastmod.Possible(e.Lastmod, seen), nil // that of a fetched page may come from a sitemap that we wrote
	}
	claim := lastmod.Possible(lastmod.Credible(&e.Record), seen)
	for _, date := range siteDates {
		claim = cmp.Or(lastmod.Possible(date, seen), claim)
	}
	old, isNew, err := j.lastListed(e.URL)
	if old == nil {
		if isNew {
			return seen.UTC().Format(time.RFC3339), err
		}
		return claim, err
	}
	switch changed, known := same.Changed(&old.Record, &e.Record); {
	case changed:
		return seen.UTC().Format(time.RFC3339), nil
	case !known && !e.HTML() && claim != "":
		return claim, nil
	}
	return lastmod.Possible(old.LastChange, seen), nil
}

// lastListed returns a URL's entry in the newest earlier round that listed it. Failing that,
// it reports whether some round shows that there was no such page.
func (j *judge) lastListed(url string) (old *Entry, isNew bool, err error) {
	for _, round := range j.earlier {
		switch old, err := round.Entry(url); {
		case err != nil:
			return nil, false, err
		case old == nil:
			sawAll := !round.Cut && !round.Unread && round.Scope == j.scope
			isNew = isNew || sawAll
		case old.Listed():
			return old, false, nil
		case old.OwnVerdict() == verdict.Dead, old.Redirect():
			isNew = true
		}
	}
	return nil, isNew, nil
}

// parsed returns a URL in canonical form, or "" if it is no web URL.
func parsed(s string) string {
	url, err := weburl.ParsePage(s)
	if err != nil {
		return ""
	}
	return url
}
