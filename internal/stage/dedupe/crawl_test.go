package dedupe

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/stage/dedupe/trap"
)

const origin = "http://example.test"

// A site gives the hrefs on the page at a target.
type site func(target string) []string

// A crawl drives dedupe over a site as the driver does, without HTTP.
type crawl struct {
	t       *testing.T
	site    site
	text    func(target string) string // what core_hash sees of a page
	exists  func(target string) bool   // nil: the site answers any URL
	asked   int                        // made-up URLs
	pages   []record.Record            // all so far
	fetched string                     // the page records for the next batch
	opts    Options
	batches int
	depths  map[string]int // of each target that was requested
}

// quickDir prefers memory, where the syncs of a thousand batches cost nothing.
func quickDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "pipecrawl-test")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func newCrawl(t *testing.T, s site, budget int) *crawl {
	dir := quickDir(t)
	opts := Options{Set: filepath.Join(dir, "seen"), Held: filepath.Join(dir, "held"), Budget: budget, Memory: 64 << 20,
		Ask: filepath.Join(dir, "ask"), Answers: filepath.Join(dir, "answers"), AnswerLinks: filepath.Join(dir, "links")}
	return &crawl{t: t, site: s, text: sameText, opts: opts, depths: map[string]int{}}
}

func runOn(t *testing.T, input string, opts Options) string {
	t.Helper()
	var out bytes.Buffer
	if _, err := Run(t.Context(), record.Open(nil, strings.NewReader(input), nil), &out, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (c *crawl) batch(links string) string {
	c.opts.Batch = strconv.Itoa(c.batches)
	c.batches++
	for {
		c.opts.Pages = record.Open(nil, strings.NewReader(c.fetched), nil)
		frontier := runOn(c.t, links, c.opts)
		questions, _ := os.ReadFile(c.opts.Ask) // absent is none
		if len(questions) == 0 {
			c.fetched = ""
			return frontier
		}
		pages, found := c.request(string(questions), func(*record.Record) { c.asked++ })
		for path, lines := range map[string]string{c.opts.Answers: pages, c.opts.AnswerLinks: found} {
			old, _ := os.ReadFile(path)
			if err := os.WriteFile(path, append(old, lines...), 0o666); err != nil {
				c.t.Fatal(err)
			}
		}
	}
}

// run goes on until a frontier is empty, and fails after more than most requests.
func (c *crawl) run(links string, most int) {
	c.t.Helper()
	for frontier := c.batch(links); frontier != ""; frontier = c.batch(c.fetch(frontier)) {
		if n := len(c.depths) + strings.Count(frontier, "\n"); n > most {
			c.t.Fatalf("%d requests by batch %d, want at most %d; held: %+v", n, c.batches, most, c.held())
		}
	}
	if again := c.batch(""); again != "" {
		c.t.Fatalf("an empty frontier was not the end: %.200s", again)
	}
}

func (c *crawl) fetch(frontier string) (links string) {
	c.fetched, links = c.request(frontier, func(page *record.Record) {
		target := weburl.Target(page.URL)
		if _, twice := c.depths[target]; twice {
			c.t.Fatalf("%s is requested twice", target)
		}
		c.depths[target], c.pages = page.Depth, append(c.pages, *page)
	})
	return links
}

// request does what fetch and extract do.
func (c *crawl) request(frontier string, visit func(*record.Record)) (string, string) {
	var links, pages []byte
	err := record.Open(nil, strings.NewReader(frontier), nil).Each(func(page *record.Record) error {
		target := weburl.Target(page.URL)
		var hrefs []string
		if page.Status = 404; c.exists == nil || c.exists(target) {
			page.Status, page.Title, page.CoreHash, hrefs = 200, target, "text: "+c.text(target), c.site(target)
		}
		page.Words = len(hrefs)
		visit(page)
		pages = page.Append(pages)
		for _, href := range hrefs {
			url, err := weburl.Resolve(page.URL, href)
			if err != nil {
				return err
			}
			links = (&record.Record{URL: url, Depth: page.Depth + 1, From: page.URL, Kind: record.KindA}).Append(links)
		}
		return nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return string(pages), string(links)
}

// What core_hash sees of the pages of a simulated site.
func sameText(string) string       { return "" }
func ownText(target string) string { return target }

func textUnless(repeats func(target string) bool) func(string) string {
	return func(target string) string {
		if repeats(target) {
			return ""
		}
		return target
	}
}

// held returns what is still held, having checked that the summary and the links agree.
func (c *crawl) held() []trap.HeldPattern {
	c.t.Helper()
	patterns, err := trap.Held(c.opts.Set)
	if err != nil {
		c.t.Fatal(err)
	}
	counts, urls := map[string]int{}, map[string]bool{}
	err = trap.EachHeld(c.opts.Set, func(link *record.Record) error {
		counts[link.Pattern]++
		urls[link.URL] = true
		return nil
	})
	if err != nil || len(counts) != len(patterns) {
		c.t.Fatalf("held links %v, patterns %v, error %v", counts, patterns, err)
	}
	for _, p := range patterns {
		if p.Count != counts[p.Pattern] || !urls[p.Example] || p.Reason == "" {
			c.t.Errorf("%+v does not describe the %d links held", p, counts[p.Pattern])
		}
	}
	return patterns
}

// kept returns the targets that no held pattern spent its budget on.
func (c *crawl) kept() (targets []string) {
	c.t.Helper()
	spent, err := trap.OpenSpent(c.opts.Set)
	if err != nil {
		c.t.Fatal(err)
	}
	defer spent.Close()
	for _, page := range c.pages {
		if empty, invented, err := spent.On(&page); err != nil {
			c.t.Fatal(err)
		} else if !empty && !invented {
			targets = append(targets, weburl.Target(page.URL))
		}
	}
	return targets
}

// leastDepths crawls a finite site in memory.
func leastDepths(s site) map[string]int {
	depths := map[string]int{"/": 0}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		for _, target := range s(queue[0]) {
			if _, known := depths[target]; !known {
				depths[target], queue = depths[queue[0]]+1, append(queue, target)
			}
		}
	}
	return depths
}
