package driver

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
	"pipecrawl/internal/hoststate"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

// A chain is where one start URL led.
type chain struct {
	start string
	end   record.Record
}

func (c *Crawl) prepareProbe(plan *Plan) error {
	plan.input = c.dir.Path(crawldir.StartList)
	return nil
}

// commitProbe judges where the start URLs led. Only once they lead somewhere
// does the position forget an earlier round.
func (c *Crawl) commitProbe() error {
	var chains []chain
	err := record.OpenFiles(c.dir.Path(crawldir.Next)).Each(func(hop *record.Record) error {
		if hop.From == "" || len(chains) == 0 {
			chains = append(chains, chain{start: hop.URL})
		}
		chains[len(chains)-1].end = *hop
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(chains, func(a, b chain) int { return strings.Compare(a.start, b.start) })

	var ends []string
	for _, ch := range chains {
		if err := c.judge(ch); err != nil {
			return err
		}
		ends = append(ends, ch.end.URL)
	}
	answers := slices.ContainsFunc(chains, func(ch chain) bool { return ch.end.Status < 400 })
	if len(chains) > 0 && !answers && c.options.Value("seeds") == "" {
		return fmt.Errorf("the start URL %s answers %d; %s", chains[0].end.URL, chains[0].end.Status, advice(chains[0].end))
	}
	c.at = crawldir.Position{Step: crawldir.StepSeed, Sites: ends, Started: time.Now().UTC()}
	return nil
}

func (c *Crawl) judge(ch chain) error {
	switch end := ch.end; {
	case end.Error == record.ErrorThrottled:
		return cli.Pending(fmt.Errorf("the start URL %s is refused for now (%s)", end.URL, end.Detail))
	case end.Error != "" && !end.OK():
		return fmt.Errorf("cannot start at %s: %s: %s; %s", end.URL, end.Error, end.Detail, advice(end))
	case c.strays(ch):
		return fmt.Errorf("the start URL %s leads out of the scope, to %s, which is probably a sign-in page; check the credentials, or start there", ch.start, end.URL)
	}
	return nil
}

func advice(page record.Record) string {
	switch {
	case page.Error == record.ErrorRobots:
		return "ask the site's owner to allow it, or on a site of your own use --ignore-robots"
	case page.Error == record.ErrorRobotsUnreachable, page.Status >= 500:
		return "try again later"
	case page.Error == record.ErrorTLS:
		return "check the scheme, or trust the certificate with --cacert"
	case page.Status == 401, page.Status == 403:
		return "if it needs a sign-in, use --cookies or --header"
	}
	return "check the URL"
}

// strays reports whether a start URL led where credentials or --include do not reach.
func (c *Crawl) strays(ch chain) bool {
	include := c.options["include"]
	if len(include) == 0 && !c.signedIn() {
		return false
	}
	if !c.named(ch.end.URL) {
		return true
	}
	return len(include) > 0 && weburl.Target(ch.start) != weburl.Target(ch.end.URL) &&
		!slices.ContainsFunc(include, func(pattern string) bool {
			matched, _ := regexp.MatchString(pattern, ch.end.URL) // compiled before it was saved
			return matched
		})
}

func (c *Crawl) signedIn() bool {
	return c.options.On("header") || c.options.On(credentials) || c.options.Value("cookies") != ""
}

// named reports whether url is on the site of a start URL as the user gave it.
func (c *Crawl) named(url string) bool {
	return slices.ContainsFunc(c.options[crawldir.Starts], func(start string) bool {
		return weburl.Site(start) == weburl.Site(url) || c.options.On("subdomains") && weburl.Domain(start) == weburl.Domain(url)
	})
}

// prepareSeed clears an earlier round away and lists the URLs of level 0.
func (c *Crawl) prepareSeed(*Plan) error {
	scripts := filepath.Join(crawldir.State, hoststate.ScriptCache) // the site may have been deployed since
	for _, name := range []string{crawldir.Levels, crawldir.Seen, crawldir.Outbound, crawldir.SitemapEntries, scripts} {
		if err := os.RemoveAll(c.dir.Path(name)); err != nil {
			return err
		}
	}
	if err := durable.WriteFile(c.dir.Path(crawldir.Sites), asLines(c.at.Sites), 0o666); err != nil {
		return err
	}
	return c.writeInput(func(w io.Writer) error {
		if _, err := w.Write(asLines(c.at.Sites)); err != nil {
			return err
		}
		return copyLines(w, c.dir.Path(crawldir.SeedList), -1)
	})
}

// prepareSitemaps lists the root of each site that answered at level 0. A dead
// host among the seeds has its record there, and must not keep the crawl from ending.
func (c *Crawl) prepareSitemaps(plan *Plan) error {
	plan.links = c.dir.Path(crawldir.SitemapEntries)
	roots := map[string]bool{}
	err := record.OpenFiles(crawldir.Stored(c.dir.Level(0, crawldir.Pages))).Each(func(page *record.Record) error {
		if page.Status != 0 {
			roots[weburl.Origin(page.URL)+"/"] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return os.WriteFile(plan.input, asLines(slices.Sorted(maps.Keys(roots))), 0o666)
}

func (c *Crawl) commitSitemaps() error {
	if err := durable.Sync(c.dir.Path(crawldir.SitemapEntries)); err != nil {
		return err
	}
	c.at.SitemapsRead = true
	return c.commitFrontier()
}
