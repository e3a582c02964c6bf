package driver

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// impossibleName is fixed, so that an archive of the crawl holds its answer.
const impossibleName = "pipecrawl-no-such-page-7c1e9a52"

// prepareNotFound lists a URL that cannot exist for each origin that gave a page
// at level 0. It lies beside the highest such page, where the same routes hold.
// It adds those of the patterns that may have a "not found" page of their own.
func (c *Crawl) prepareNotFound(plan *Plan) error {
	plan.pages, plan.links = c.dir.Path(crawldir.NotFound), plan.next
	if !c.taken(crawldir.StepNotFound) { // the first try: a 404 needs no check of the host
		plan.add(toClients, "patience", 0)
		plan.add(toClients, "retries", 0)
	}
	if err := errors.Join(durable.Remove(plan.pages), durable.Remove(plan.links)); err != nil {
		return err
	}
	urls := map[string]string{}
	err := c.startPages(func(page *record.Record) {
		path := withoutQuery(weburl.Document(page.URL))
		origin, url := weburl.Origin(page.URL), path[:strings.LastIndexByte(path, '/')+1]+impossibleName
		if old := urls[origin]; old == "" || len(url) < len(old) || len(url) == len(old) && url < old {
			urls[origin] = url
		}
	})
	if err != nil {
		return err
	}
	if err := c.addRouteQuestions(urls); err != nil {
		return err
	}
	patterns, err := trap.ReadPatterns(c.dir.Path(crawldir.Seen))
	if err != nil {
		return err
	}
	questions, _, err := c.inScope(patterns.NotFoundQuestions())
	if err != nil {
		return err
	}
	return c.writeInput(func(w io.Writer) error {
		_, err := w.Write(append(asLines(slices.Sorted(maps.Values(urls))), questions...))
		return err
	})
}

// addRouteQuestions adds a route that cannot exist for each document whose routes were rendered.
func (c *Crawl) addRouteQuestions(urls map[string]string) error {
	const mostDocuments = 100
	crawl, err := crawldir.Read(string(c.dir))
	if err != nil || !c.options.Render {
		return err
	}
	return crawl.Records(crawldir.Pages, func(page *record.Record) error {
		if document, route := weburl.CutRoute(page.URL); route != "" && page.Rendered && len(urls) < mostDocuments {
			urls[document+"#"] = document + route[:strings.IndexByte(route, '/')+1] + impossibleName
		}
		return nil
	})
}

func withoutQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path
}

// commitNotFound notes a first failure that may pass. The second try has retries and checks of the host.
func (c *Crawl) commitNotFound() error {
	path := c.dir.Path(crawldir.NotFound)
	c.at.NotFoundFailed = false
	err := record.OpenFiles(path).Each(func(page *record.Record) error {
		if health.MayPass(page.Status, page.Error) || page.Error == record.ErrorChallenge {
			c.at.NotFoundFailed = !c.taken(crawldir.StepNotFound)
		}
		return nil
	})
	return errors.Join(err, durable.Sync(path))
}

// startPages visits the pages of level 0 that answered 2xx.
func (c *Crawl) startPages(visit func(*record.Record)) error {
	return record.OpenFiles(crawldir.Stored(c.dir.Level(0, crawldir.Pages))).Each(func(page *record.Record) error {
		if page.OK() {
			visit(page)
		}
		return nil
	})
}
