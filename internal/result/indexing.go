package result

import (
	"errors"
	"io/fs"
	"net/http"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/client/robots"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/store/crawldir"
)

// Further reasons why the sitemap lacks a URL: a search engine may not read it, or finds nothing there.
const (
	Robots = "robots"
	Empty  = "empty"
)

// A searchView reads a crawl's copies of robots.txt as the search robot does. The nil view forbids nothing.
type searchView struct {
	crawl *crawldir.Snapshot
	robot string

	origin string // entries come in order of URL, so one origin's rules are enough
	rules  *robots.Rules
}

func newSearchView(crawl *crawldir.Snapshot) *searchView {
	s := crawl.Settings
	if len(s.Saved["ignore-robots"]) > 0 {
		return nil
	}
	v := &searchView{crawl: crawl, robot: htmldoc.SearchRobot("")}
	for _, agent := range s.Saved["robots-agent"] {
		v.robot = htmldoc.SearchRobot(agent)
	}
	return v
}

// RobotsTxt returns the robots.txt of a URL's origin as a crawl last read it, or nil.
func RobotsTxt(crawl *crawldir.Snapshot, url string) ([]byte, error) {
	const expirySize = 8 // before the text
	kind := "robots"
	if crawl.Settings.Offline() || crawl.Settings.Preview != "" {
		kind = hoststate.LocalRobots
	}
	stored, err := hoststate.Peek(crawl.Path(crawldir.State), kind, weburl.Origin(url))
	return stored[min(expirySize, len(stored)):], err
}

// apply adds what the page's own answer may not show, since a page that is unchanged keeps its record from round to round.
func (v *searchView) apply(e *Entry) error {
	e.NoIndex = e.NoIndex || htmldoc.Expired(&e.Record)
	if v == nil || e.Source != Crawled || e.Error == record.ErrorInvalid {
		return nil
	}
	if origin := weburl.Origin(e.URL); origin != v.origin {
		text, err := RobotsTxt(v.crawl, e.URL)
		if err != nil && !errors.Is(err, fs.ErrPermission) { // the state is private, and a report may be another user's
			return err
		}
		v.origin, v.rules = origin, robots.Parse(text, v.robot)
	}
	if allowed, rule := v.rules.Check(weburl.Target(weburl.Document(e.URL))); !allowed {
		e.Forbidden = rule
	}
	return nil
}

// isEmpty reports whether an answer of 2xx has nothing to show, not even a picture or a script.
func isEmpty(e *Entry) bool {
	const bareMarkup = 100 // bytes
	blank := e.Counted && e.Hash == "" && e.Title == "" && e.Links == 0 && e.Pictures == "" && !e.NeedsJS && !e.Truncated
	return e.Status == http.StatusNoContent || e.Status == http.StatusResetContent || blank && e.Bytes < bareMarkup
}
