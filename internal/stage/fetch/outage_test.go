package fetch

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

var outages = flag.Int("outages", 40, "how many random outages to fetch through")

// A shorter outage is nearly always noticed too, but whether it is can depend on the order in which answers arrive.
var shortest = flag.Int("shortest", 40, "the fewest requests that an outage lasts")

// TestOutagesLeaveNoRecord fetches one level as a crawl does, until every URL has its record.
// Some of the links are dead, one here and there and a section of them.
func TestOutagesLeaveNoRecord(t *testing.T) {
	t.Parallel()
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(testsite.Outages)), func(kind string) bool { return kind == "503" }) // its pauses take seconds
	dead := func(n int) bool { return n%29 == 7 || n >= 100 && n < 130 }
	site := &testsite.Outage{Site: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.URL.Path[1:]); dead(n) {
			http.NotFound(w, r)
		} else {
			testsite.WritePage(w, r.URL.Path, "/")
		}
	})}
	server := testsite.Serve(t, site)
	var frontier []string
	for _, url := range numbered(server, 200) {
		frontier = append(frontier, fmt.Sprintf(`{"url":%q,"from":%q}`, url, server.URL))
	}
	for seed := range *outages {
		random, dir := rand.New(rand.NewPCG(uint64(seed), 1)), t.TempDir()
		kind, after, length := kinds[random.IntN(len(kinds))], random.IntN(205), *shortest+random.IntN(1+random.IntN(40))
		if kind == "404" && after+length > 80 && after < 160 {
			continue // most of its answers would be right, and the rest too few to notice
		}
		if kind == "maintenance-nav" && after > 180 {
			continue // the level's last request alone cannot tell it from a page
		}
		polite := func(o *web.Options) { o.State, o.Retries = dir, 1 }
		if _, err := fetchAll(t, Options{}, polite, server.URL); err != nil {
			t.Fatal(err)
		}
		site.Plan(testsite.Outages[kind], after, length)
		opts := Options{SkipRecorded: filepath.Join(dir, "pages"), Defer: filepath.Join(dir, "deferred")}
		var all []record.Record
		for runs := 0; len(all) < len(frontier); runs++ {
			pages, err := fetchAll(t, opts, polite, frontier...)
			if err == nil {
				opts.Defer = ""
			} else if !errors.Is(err, web.ErrPending) || runs > length {
				t.Fatalf("%s after %d for %d: run %d: %v", kind, after, length, runs, err)
			}
			all = append(all, pages...)
			var lines []byte
			for _, p := range all {
				lines = p.Append(lines)
			}
			if err := os.WriteFile(opts.SkipRecorded, lines, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		site.End()
		var wrong []int
		for _, p := range all {
			path := strings.TrimPrefix(p.URL, server.URL)
			if n, _ := strconv.Atoi(path[1:]); dead(n) && p.Status != 404 || !dead(n) && !strings.Contains(string(p.Body), "<title>"+path) {
				wrong = append(wrong, n)
			}
		}
		if len(wrong) > 0 || len(all) != len(frontier) {
			t.Errorf("%s after %d for %d: %d records, wrong: %v", kind, after, length, len(all), wrong)
		}
	}
}
