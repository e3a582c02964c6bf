package dedupe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
)

func randomLink(r *rand.Rand) record.Record {
	return record.Record{
		URL:      fmt.Sprintf("%s/%d", origin, r.IntN(3000)),
		Depth:    r.IntN(3) * 5,
		From:     []string{"", origin + "/", origin + "/!", origin + "/a"}[r.IntN(4)],
		Anchor:   []string{"", "one", `"two"`}[r.IntN(3)],
		External: r.IntN(10) == 0,
		Skip:     []string{record.SkipDepth, "", "", "", "", ""}[r.IntN(6)],
	}
}

func compareLinks(a, b record.Record) int {
	return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.From, b.From), bytes.Compare(a.Pack(nil), b.Pack(nil)))
}

// randomBatch returns an input, and the best record of each URL in it that is not in seen.
func randomBatch(r *rand.Rand, seen map[string]bool, all bool) (string, map[string]record.Record) {
	var input []byte
	best := map[string]record.Record{}
	for range r.IntN(1 << r.IntN(12)) {
		link := randomLink(r)
		if r.IntN(8) == 0 {
			link = record.Record{URL: link.URL}
			input = append(input, strings.Replace(link.URL, "http", []string{"http", "HTTP"}[r.IntN(2)], 1)+"\n"...)
		} else {
			input = link.Append(input)
		}
		if old, found := best[link.URL]; !seen[link.URL] && (all || link.Followed()) && (!found || compareLinks(link, old) < 0) {
			best[link.URL] = link
		}
	}
	return string(input), best
}

func TestDedupeEqualsAMap(t *testing.T) {
	for seed := range uint64(6) {
		r, dir := rand.New(rand.NewPCG(seed, 2)), quickDir(t)
		seen, earlier, newest := map[string]bool{}, map[string]bool{}, ""
		for range 20 {
			opts := Options{Set: dir, Batch: []string{"", "a", "b"}[r.IntN(3)], All: r.IntN(4) == 0, DryRun: r.IntN(6) == 0, Memory: 4096 << r.IntN(8)}
			base := seen
			if opts.Batch != "" && opts.Batch == newest {
				base = earlier
			}
			input, best := randomBatch(r, base, opts.All)
			var want []byte
			next := maps.Clone(base)
			for _, url := range slices.Sorted(maps.Keys(best)) {
				link := best[url]
				want, next[url] = link.Append(want), true
			}
			if got := runOn(t, input, opts); got != string(want) {
				t.Fatalf("seed %d, %+v: got\n%.500s\nwant\n%.500s", seed, opts, got, want)
			}
			if !opts.DryRun {
				seen, earlier, newest = next, base, opts.Batch
			}
			var list strings.Builder
			if err := List(dir, &list); err != nil || !slices.Equal(strings.Fields(list.String()), slices.Sorted(maps.Keys(seen))) {
				t.Fatalf("seed %d: the list differs from the map (%v)", seed, err)
			}
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestAFailedWriteCommitsNothing(t *testing.T) {
	opts := Options{Set: t.TempDir()}
	if _, err := Run(t.Context(), record.Open(nil, strings.NewReader(origin), nil), fullDisk{}, opts); err == nil {
		t.Fatal("no error")
	}
	if runOn(t, origin, opts) == "" {
		t.Error("the URL counts as seen")
	}
}

// TestHoldingIsRepeatable crawls with tiny budgets that change. A twin gets each
// batch in another order, with memory so small that it spills, after a false start.
func TestHoldingIsRepeatable(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 3))
		shapes := []string{"/a/%d", "/b/x%d", "/a/%d/1", "/c?x=%d", "/c?x=%d&y=1", "/d/%d?page=2", "/e/%da1", "/e?q=%db2"}
		s := site(func(target string) []string {
			r := chance(fmt.Sprint(seed, target))
			return times(1+r.IntN(4), func(int) string { return fmt.Sprintf(shapes[r.IntN(1+r.IntN(8))], r.IntN(800)) })
		})
		c, twin := newCrawl(t, s, 1+r.IntN(12)+300*int(seed/5)), newCrawl(t, s, 0)
		twin.opts.Memory = 1
		c.text = func(target string) string { return fmt.Sprint(chance(target).IntN(1 + 19*int(seed%2))) }
		twin.text = c.text
		for links := origin; ; {
			twin.opts.Budget = r.IntN(5)
			ask := twin.opts.Ask
			twin.opts.Ask = ""
			twin.batch(strings.SplitAfter(shuffled(r, links), "\n")[0])
			twin.opts.Ask = ask
			twin.batches, twin.opts.Budget = c.batches, c.opts.Budget
			twin.fetched = shuffled(r, c.fetched)
			frontier := c.batch(links)
			if twin.batch(shuffled(r, links)) != frontier || heldFile(twin) != heldFile(c) || !slices.Equal(twin.held(), c.held()) {
				t.Fatalf("seed %d: batch %d differs", seed, c.batches)
			}
			if links = c.fetch(frontier); frontier != "" {
				continue
			}
			if c.batch("") != "" || twin.batch("") != "" {
				t.Fatalf("seed %d: an empty frontier was not the end", seed)
			}
			if c.opts.Budget == 0 {
				break
			}
			c.opts.Budget = c.opts.Budget * 3 * min(r.IntN(4), 1)
		}
		if want := leastDepths(s); len(c.depths) != len(want) || len(c.held()) > 0 {
			t.Errorf("seed %d: %d of %d pages with no limit", seed, len(c.depths), len(want))
		}
	}
}

func shuffled(r *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return strings.Join(lines, "")
}

func heldFile(c *crawl) string {
	text, _ := os.ReadFile(c.opts.Held) // absent is empty
	return string(text)
}

func TestAHeldSiteIsWholeWithoutABudget(t *testing.T) {
	s := chain("/page/%d", 120)
	want, c := leastDepths(s), newCrawl(t, s, 50)
	c.opts.Ask = ""
	if c.run(origin, len(want)); len(c.held()) == 0 {
		t.Fatal("nothing was held")
	}
	c.opts.Budget = 0
	if c.run("", len(want)); !maps.Equal(c.depths, want) || len(c.held()) > 0 {
		t.Errorf("%d of %d pages, or not at their depths", len(c.depths), len(want))
	}
}
