package audit

import (
	"database/sql/driver"

	"pipecrawl/internal/report/traffic"
	"pipecrawl/internal/store/crawldir"
)

var (
	needLog = need{func(r *run) bool { return r.traffic != nil && len(r.traffic.Rows) > 0 }, "crawl with --log"}
	// A site with an endless pattern never has every link followed, and is the one whose logs are read.
	needLinksRunOut = need{func(r *run) bool {
		return r.crawl.Exhaustive() || r.crawl.Outcome == crawldir.StillHeld && !r.crawl.DepthCut
	}, needEveryLink.lacking}
	needLongLog = need{func(r *run) bool { return r.traffic.SpansAWeek() }, "the logs cover less than a week"}
)

// readVisited puts what the crawl's logs show into the table visited.
func (r *run) readVisited() (err error) {
	if r.traffic, err = traffic.Saved(r.crawl); r.traffic == nil {
		return err
	}
	if err := r.exec("CREATE TEMP TABLE visited (name TEXT, url TEXT, referrer TEXT, detail TEXT)"); err != nil {
		return err
	}
	return r.db.Insert(r.ctx, "visited", func(add func(...driver.Value) error) error {
		for _, f := range r.traffic.Findings {
			if err := add(f.Check, f.URL, f.Referrer, f.Detail); err != nil {
				return err
			}
		}
		return nil
	})
}

var visitedDead = &Check{
	ID: traffic.VisitedDead, Title: "Dead URLs that visitors ask for",
	Rule:   "The access logs show requests for a URL that is not found, from visitors who followed a link or from a search engine.",
	Advice: "Each of them met an error page. Redirect the URL to what has taken its place.",
	needs:  []need{needLog}, own: true,
	query: `SELECT url, referrer, detail FROM visited WHERE name = :name`,
}

var visitedOrphan = &Check{
	ID: traffic.VisitedOrphan, Title: "Visited pages that nothing links to",
	Rule:   "The access logs show a page that works, and no link on the site leads to it.",
	Advice: "People or robots still know it. Link to it if it matters, or else redirect it.",
	needs:  []need{needLog, needLinks, needLinksRunOut}, own: true,
	query: `SELECT url, NULL, detail FROM visited v WHERE name = :name AND NOT EXISTS (
		SELECT 1 FROM url u CROSS JOIN link l ON l.target = u.id WHERE u.url = v.url AND u.domain IS NULL AND l.source <> u.id)`,
}

var neverVisited = &Check{
	ID: traffic.NeverVisited, Title: "Pages that nobody visits",
	Rule:   "In access logs of a week or more, neither a person nor another robot asked for a page of the sitemap.",
	Advice: "It may be new, hard to find or not needed. A cache in front of the server also keeps visits out of its logs.",
	needs:  []need{needLog, needLongLog}, own: true,
	query: `SELECT url, NULL, detail FROM visited WHERE name = :name`,
}
