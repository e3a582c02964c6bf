package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/stage/extract"
	"pipecrawl/internal/store/crawldir"
)

// mostRefreshes is how many pages that only refresh to another site a start URL may lead through.
const mostRefreshes = 5

// A chain is where one start URL led.
type chain struct {
	start string
	end   record.Record
}

// prepareProbe lists the start URLs, each replaced by the target of its last refresh, if it has met one.
func (c *Crawl) prepareProbe(plan *Plan) error {
	if len(c.at.Sites) == 0 { // a start URL that has never worked fails at once
		plan.add(toFetch, "patience", 0)
	}
	return c.writeInput(func(w io.Writer) error {
		if c.root != nil { // the folder's URL is taken as it is
			return nil
		}
		for _, start := range c.options.Starts {
			entry := record.Record{URL: start}
			if targets := c.at.Moved[start]; targets != nil {
				entry = record.Record{URL: targets[len(targets)-1], From: start, Kind: record.KindRefresh}
			}
			_, _ = w.Write(entry.Append(nil)) // an error shows when it is flushed
		}
		return nil
	})
}

func (c *Crawl) readChains() (chains []chain, err error) {
	err = record.OpenFiles(c.dir.Path(crawldir.Next)).Each(func(hop *record.Record) error {
		if hop.Kind == record.KindRefresh {
			chains = append(chains, chain{start: hop.From})
		} else if hop.From == "" || len(chains) == 0 {
			chains = append(chains, chain{start: hop.URL})
		}
		hop.Refresh = extract.Refresh(hop)
		chains[len(chains)-1].end = *hop
		return nil
	})
	slices.SortFunc(chains, func(a, b chain) int { return strings.Compare(a.start, b.start) })
	return chains, err
}

// noteRefreshes records the start pages that do nothing but send their visitor to another site, and reports whether there is one.
func (c *Crawl) noteRefreshes(chains []chain) (found bool) {
	for _, ch := range chains {
		target := ch.end.Refresh
		if !ch.end.OK() || target == "" || weburl.Site(target) == weburl.Site(ch.end.URL) || len(c.at.Moved[ch.start]) == mostRefreshes {
			continue
		}
		if c.at.Moved == nil {
			c.at.Moved = map[string][]string{}
		}
		found, c.at.Moved[ch.start] = true, append(c.at.Moved[ch.start], target)
	}
	return found
}

// commitProbe judges where the start URLs led. Only once they lead somewhere
// does the position forget an earlier round.
func (c *Crawl) commitProbe() error {
	if c.root != nil {
		c.begin([]string{c.root.URL()})
		return nil
	}
	chains, err := c.readChains()
	if err != nil || c.noteRefreshes(chains) {
		return err
	}
	if err := c.judgeAll(chains); err != nil {
		c.at.Failure = err.Error()
		return errors.Join(err, c.dir.SetPosition(c.at))
	}
	if c.at.Levels == 0 {
		c.noteWholeHost()
	}
	var ends []string
	for _, ch := range chains {
		ends = append(ends, ch.end.URL)
	}
	c.begin(ends)
	return nil
}

func (c *Crawl) judgeAll(chains []chain) error {
	for _, ch := range chains {
		if err := c.judge(ch); err != nil {
			return err
		}
	}
	answers := slices.ContainsFunc(chains, func(ch chain) bool { return ch.end.Status < 400 })
	if len(chains) > 0 && !answers && c.options.Seeds == "" {
		end := chains[0].end
		return c.cannotStart(end, fmt.Errorf("the start URL %s answers %d; %s", end.URL, end.Status, advice(end)))
	}
	return nil
}

func (c *Crawl) begin(sites []string) {
	c.at = crawldir.Position{Sites: sites, Reuse: c.reuse(sites), Recipe: c.recipe(), Started: time.Now().UTC()}
	c.at.SignedIn = readSecrets(c.dir, c.options, nil).signIn() != ""
}

// noteWholeHost tells whoever starts below the root that the crawl does not stay there.
func (c *Crawl) noteWholeHost() {
	var first string
	for _, start := range c.options.Starts {
		dir, _, _ := strings.Cut(weburl.Target(start), "?")
		if path.Ext(dir) != "" && !strings.HasSuffix(dir, "/") {
			dir = path.Dir(dir)
		}
		if dir == "/" {
			return
		}
		first = cmp.Or(first, strings.TrimSuffix(dir, "/")+"/")
	}
	onlyStarts := c.options.MaxDepth != nil && *c.options.MaxDepth == 0
	if first != "" && c.options.Under == nil && c.options.Include == nil && !onlyStarts {
		c.say("this crawl takes the whole host; to stay below %s, start it with --fresh --under %s", first, cli.ShellWord(first))
	}
}

func (c *Crawl) judge(ch chain) error {
	switch end := ch.end; {
	case end.Error == record.ErrorThrottled, end.Error == record.ErrorChallenge:
		return cli.Pending(fmt.Errorf("the start URL %s is refused for now (%s)", end.URL, end.Detail))
	case end.Error != "" && !end.OK():
		return c.cannotStart(end, fmt.Errorf("cannot start at %s: %s: %s; %s", end.URL, end.Error, end.Detail, advice(end)))
	case c.strays(ch):
		return fmt.Errorf("the start URL %s leads out of the scope, to %s, which is probably a sign-in page; check the credentials, or start there", ch.start, end.URL)
	}
	return nil
}

// cannotStart leaves the round pending if the last one started there, and the failure may pass.
func (c *Crawl) cannotStart(page record.Record, err error) error {
	known := slices.ContainsFunc(c.at.Sites, func(site string) bool { return weburl.Origin(site) == weburl.Origin(page.URL) })
	if known && (page.Error == record.ErrorRobotsUnreachable || health.MayPass(page.Status, page.Error)) {
		return cli.Pending(err)
	}
	return err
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
	include := c.options.Include
	if len(include) == 0 && !c.options.SignedIn {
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

// named reports whether url is on the site of a start URL as the user gave it.
func (c *Crawl) named(url string) bool {
	return slices.ContainsFunc(c.options.Starts, func(start string) bool {
		return weburl.Site(start) == weburl.Site(url) || c.options.Subdomains && weburl.Domain(start) == weburl.Domain(url)
	})
}
