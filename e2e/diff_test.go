package e2e_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

// A version is a site given as each path's answer: a page, "STATUS", or "STATUS LOCATION".
type version map[string]string

func (v version) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, found := v[r.RequestURI]
	code, location, _ := strings.Cut(answer, " ")
	switch status, err := strconv.Atoi(code); {
	case !found:
		http.NotFound(w, r)
	case err != nil:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write([]byte(answer))
	default:
		w.Header().Set("Location", location)
		w.WriteHeader(status)
	}
}

func (v version) with(changes version) version {
	next := maps.Clone(v)
	maps.Copy(next, changes)
	return next
}

// versions serves one version after another at one address.
func versions(t *testing.T, first version) (url string, deploy func(version)) {
	var current atomic.Value
	current.Store(first)
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().(version).ServeHTTP(w, r) }))
	return server.URL, func(v version) { current.Store(v) }
}

// topic is a page about a name, with its links outside the main text.
func topic(name string, links ...string) string {
	var menu strings.Builder
	for _, link := range links {
		fmt.Fprintf(&menu, `<a href="%s">more</a>`, link)
	}
	return fmt.Sprintf(`<!DOCTYPE html><title>%[1]s</title><nav>%s</nav><main><h1>%[1]s</h1>
<p>The %[1]s grows best in deep soil.<p>Water the %[1]s until it has settled in.</main>`, name, &menu)
}

func TestDiffOfTwoRounds(t *testing.T) {
	t.Parallel()
	first := version{"/": topic("home", "/ash", "/beech", "/typo"), "/ash": topic("ash", "/ash/bark"), "/ash/bark": topic("bark"), "/beech": topic("beech")}
	for name, c := range map[string]struct {
		changes version
		flags   []string
		want    []string
		says    string
	}{
		"a clock, a token and a box outside the main text": {
			changes: version{"/beech": topic("beech") + `<aside>Today: figs</aside><footer>12:01 <input type=hidden value=a1b2></footer>`}, says: "no change"},
		"a dead page takes the one behind it": {changes: version{"/ash": "410"}, want: []string{"removed /ash", "removed /ash/bark"}, says: "2 pages have vanished"},
		"a refused page removes nothing":      {changes: version{"/ash": "403"}, says: "2 earlier pages were not compared"},
		"a limit removes nothing":             {flags: []string{"--max-pages", "2"}, says: "a limit cut the round short"},
		"a move":                              {changes: version{"/beech": "301 /fagus", "/fagus": topic("beech")}, want: []string{"moved /beech"}},
		"a move by meta refresh": {
			changes: version{"/beech": `<meta http-equiv=refresh content="0; url=/fagus">`, "/fagus": topic("beech")}, want: []string{"moved /beech"}},
		"a move that turns noindex": {
			changes: version{"/beech": "301 /fagus", "/fagus": "<meta name=robots content=noindex>" + topic("beech")},
			want:    []string{"moved /beech", "changed /fagus"}, says: "turned noindex"},
		"a redirect to the home page": {changes: version{"/beech": "301 /"}, want: []string{"misdirected /beech"}},
		"a new name without a redirect": {
			changes: version{"/": topic("home", "/ash", "/fagus", "/typo"), "/fagus": topic("beech")}, want: []string{"removed /beech /fagus", "added /fagus"}},
		"a fixed link and a new dead one": {changes: version{"/": topic("home", "/ash", "/beech", "/slip")}, want: []string{"fixed /typo", "broken /slip"}},
		"a dead link gets its page":       {changes: version{"/typo": topic("typo")}, want: []string{"fixed /typo", "added /typo"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, deploy := versions(t, first)
			dir := crawled(t, "--no-report", url+"/")
			reportDiff(t, dir).exits(1).says("only one finished round")
			deploy(first.with(c.changes))
			crawl(t, dir, append(c.flags, "--again")...).exits(0).says(c.says)
			wantChanges(t, differences(t, dir), []string{url}, c.want...)
		})
	}
}

func TestALossDuringAnUnansweredRoundIsReportedLater(t *testing.T) {
	t.Parallel()
	first := version{"/": topic("home", "/ash", "/elm", "/oak"), "/ash": topic("ash", "/ash/bark"), "/ash/bark": topic("bark"), "/elm": topic("elm"), "/oak": topic("oak")}
	url, deploy := versions(t, first)
	dir := crawled(t, "--no-report", url+"/")
	for _, round := range []struct {
		changes version
		want    []string
	}{
		{version{"/ash": "403", "/elm": "403"}, nil},
		{version{"/ash": "404"}, []string{"removed /ash", "removed /ash/bark"}},
		{version{"/ash": "404"}, nil},
	} {
		deploy(first.with(round.changes))
		crawl(t, dir, "--again").exits(0)
		wantChanges(t, differences(t, dir), []string{url}, round.want...)
	}
	wantChanges(t, differences(t, filepath.Join(dir, "rounds", "00001"), dir), []string{url}, "removed /ash", "removed /ash/bark")

	deploy(first.with(version{"/ash": "404", "/robots.txt": "User-agent: *\nDisallow: /oak\n"}))
	must(t, os.RemoveAll(filepath.Join(dir, "state", "robots"))) // a copy lasts a day
	crawl(t, dir, "--again").exits(0).says("1 page is now forbidden by robots.txt")
	reportDiff(t, "--fail-on", "noindex", dir).exits(4).says(url + "/oak")
}

func TestDiffOfTwoHostsComparesPaths(t *testing.T) {
	t.Parallel()
	site := version{"/": topic("home", "/ash", "/beech", "/elm"), "/ash": topic("ash"), "/elm": topic("elm")}
	production, deploy := versions(t, nil)
	site["/beech"] = `<link rel=canonical href="` + production + `/beech">` + topic("beech")
	deploy(site)
	staging, _ := versions(t, site.with(version{"/ash": strings.Replace(topic("ash"), "<title>ash", `<title>=SUM(1), "ash"`, 1), "/elm": "404"}))
	old, now := crawled(t, "--no-report", production+"/"), crawled(t, "--no-report", staging+"/")
	wantChanges(t, differences(t, old, now), []string{staging}, "changed /ash", "removed /elm")

	rows, err := csv.NewReader(&reportDiff(t, "--format", "csv", "--fail-on", "removed", old, now).exits(4).stdout).ReadAll()
	must(t, err)
	if got, want := fmt.Sprint(rows), `[[url change to status suggest detail] [`+staging+`/ash changed    title: "ash" -> "=SUM(1), \"ash\""] [`+staging+`/elm removed  404  404 Not Found]]`; got != want {
		t.Errorf("the table is %s, want %s", got, want)
	}
	reportDiff(t, "--fail-on", "gone", old, now).exits(2).says(`unknown change "gone"`)
}

func TestLastmodOutlastsARoundWithoutThePage(t *testing.T) {
	t.Parallel()
	first := version{"/": topic("home", "/ash", "/beech"), "/ash": topic("ash"), "/beech": topic("beech")}
	url, deploy := versions(t, nil)
	listing := func(date string) version {
		return version{"/sitemap.xml": `<urlset><url><loc>` + url + `/ash</loc><lastmod>` + date + `</lastmod></url></urlset>`}
	}
	deploy(first.with(listing("2020-02-02")))
	dir := crawled(t, "--no-report", url+"/")
	for _, v := range []version{first.with(version{"/ash": "404"}), first.with(listing("2024-04-04"))} {
		deploy(v)
		crawl(t, dir, "--again").exits(0)
	}
	if got := fmt.Sprint(lastmods(t, dir, url)); got != "map[/: /ash:2020-02-02 /beech:]" {
		t.Errorf("the dates are %s", got)
	}
}

func TestDiffShowsThePassagesThatChanged(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("and so on ", 10)
	prices := func(price, last string) string {
		return "<title>Prices</title><main><h1>Prices</h1><p>" + filler + "a spade costs " + price + " pounds " + filler + "<p>We close at six.<p>" + last + "</main>"
	}
	first := version{"/": topic("home", "/prices", "/ash"), "/prices": prices("12", ""), "/ash": topic("ash")}
	url, deploy := versions(t, first)
	dir, plain := crawled(t, "--text", url), crawled(t, url)
	deploy(first.with(version{"/prices": prices("15", "No &lt;b&gt; refunds.")}))
	diff := func(args ...string) *run { return report(t, append([]string{"diff"}, args...)...).exits(0) }
	crawl(t, dir, "--again").exits(0)
	diff(dir).says(`"text":[{"old":"… and so on a spade costs 12 pounds and so on and so …","new":"… and so on a spade costs 15 pounds and so on and so …"}`, "refunds.")
	diff("--format", "text", dir).says("  - … and so on a spade costs 12", "  + No <b> refunds.")
	if page := read(t, dir, "report.html"); !strings.Contains(page, "<ins>No &lt;b&gt; refunds.</ins>") {
		t.Error("the report lacks the new passage")
	}
	crawl(t, plain, "--again").exits(0)
	if out := diff(plain).says(`"changed"`).stdout.String(); strings.Contains(out, `"text"`) {
		t.Errorf("passages without kept text: %s", out)
	}
}
