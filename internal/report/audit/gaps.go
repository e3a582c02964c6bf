package audit

import (
	"fmt"
	"net/http"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// counts say how much of the site the crawl saw.
type counts struct {
	oldPages, partialPages     int // see facts and partial in tables.sql
	outbound, outboundAnswered int // URLs on other domains
	unrequested, unchecked     int // linked URLs within the domain; any that were given up
	entries, unread            int // of the site's sitemaps; sitemaps
	crawledEntries             int // of those entries
	uncheckedSitemaps          int // unread, but by no fault of the site
	notFound                   int // answers of 2xx, 404 or 410 to a URL that cannot exist
}

func (r *run) count() error {
	c := &r.counts
	err := r.db.Row(r.ctx, `SELECT count(*), sum(content), sum(NOT facts), sum(partial AND real),
		(SELECT count(*) FROM doc d CROSS JOIN page p ON p.id = d.id WHERE p.needs_js AND NOT p.rendered),
		(SELECT count(*) FROM listed WHERE id IN (SELECT id FROM page)),
		(SELECT count(*) FROM answer a CROSS JOIN page p ON p.id = a.id WHERE a.verdict = 'ok'),
		(SELECT sum(urls) FROM domain),
		(SELECT count(*) FROM answer a CROSS JOIN url u ON u.id = a.id WHERE u.domain IS NOT NULL),
		(SELECT count(*) FROM url u WHERE domain IS NULL AND id NOT IN (SELECT id FROM answer) AND EXISTS (
			SELECT 1 FROM link WHERE target = u.id AND coalesce(skip, '') NOT IN ('fragment', 'data'))),
		(SELECT count(*) FROM answer WHERE verdict = 'unchecked'),
		(SELECT count(*) FROM listed) FROM doc`,
		&r.Pages, &r.Indexable, &c.oldPages, &c.partialPages, &r.Shells, &c.crawledEntries, &r.Answered, &c.outbound, &c.outboundAnswered, &c.unrequested, &c.unchecked, &c.entries)
	if err != nil {
		return err
	}
	c.outbound += r.db.Omitted
	if r.LonePage, err = r.crawl.HasLonePage(); err != nil {
		return err
	}
	err = r.crawl.Unread(func(sitemap *record.Record) error {
		c.unread++
		if sitemap.Error == record.ErrorUnchecked {
			c.uncheckedSitemaps++
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.crawl.NotFound(func(page *record.Record) error {
		if page.OK() || page.Status == http.StatusNotFound || page.Status == http.StatusGone {
			c.notFound++
		}
		return nil
	})
}

// gaps names what the checks that do run cannot see.
func (r *run) gaps() (gaps []string) {
	if state := r.crawl.State(); !r.crawl.Ended() {
		gaps = append(gaps, "The crawl is unfinished, so there may be more findings.")
	} else if state != crawldir.Complete {
		gaps = append(gaps, fmt.Sprintf("The crawl stopped short (%s), so there may be more findings.", state))
	}
	if r.LonePage {
		gaps = append(gaps, "The site may be under maintenance: "+report.LonePage+".")
	}
	c := r.counts
	if c.outboundAnswered > 0 {
		c.unchecked += c.outbound - c.outboundAnswered
	}
	if c.oldPages == r.Pages {
		c.oldPages = 0 // needFacts says so
	}
	for _, gap := range []struct {
		n     int
		words string
	}{
		{c.unrequested, "linked URL(s) within the domain (was|were) not requested; report why tells the reason for any one."},
		{c.unchecked, "URL(s) could not be checked to the end."},
		{c.uncheckedSitemaps, "sitemap(s) could not be checked."},
		{c.partialPages, "page(s) (needs|need) scripts or (is|are) cut short, so (its|their) text and anchors were not judged; --render runs scripts."},
		{c.oldPages, "page(s) (was|were) read by an earlier version, which recorded fewer facts; crawl with --again."},
	} {
		if gap.n > 0 {
			gaps = append(gaps, report.Count(gap.n, gap.words))
		}
	}
	return gaps
}
