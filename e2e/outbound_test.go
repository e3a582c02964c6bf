package e2e_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

// A practiceTarget is what an outbound link answers, as a version has it, and the check that finds it.
type practiceTarget struct{ first, later, check string }

const (
	newsMenu = `<nav><a href=/world>World</a> <a href=/sport>Sport</a> <a href=/weather>Weather</a></nav>`
	pills    = `<html lang=id><title>Cheap pills, no prescription</title><h1>Order today</h1><a href=/about>About</a>`
)

var practiceTargets = map[string]practiceTarget{
	"http://sale.example/recipes":       {first: "<title>sale.example is for sale</title><p>Make an offer", check: "outbound-parked"},
	"http://kaufen.example/":            {first: "<title>kaufen.example</title><p>Diese Domain steht zum Verkauf!", check: "outbound-parked"},
	"http://lander.example/a":           {first: `<script>window.onload=function(){window.location.href="/lander"}</script>`, check: "outbound-parked"},
	"http://sold.example/":              {first: "302 http://www.hugedomains.com/profile", check: "outbound-parked"},
	"http://lapsed.example/":            {first: topic("orchid"), later: "<title>Notice</title><h1>This domain has expired</h1>", check: "outbound-parked"},
	"http://shop.example/tools/spade":   {first: "302 /", check: "outbound-to-home"},
	"http://shop.example/?p=12":         {first: "301 /en/", check: "outbound-to-home"},
	"http://bought.example/docs/a.html": {first: "301 http://shop.example/", check: "outbound-to-home"},
	"http://renamed.example/guide":      {first: "301 http://shop.example/guide", check: "outbound-moved"},
	"http://society.example/":           {first: `<html lang=en><title>The Fern Society - society.example</title><a href=/about>About</a>`, later: pills + "society.example", check: "outbound-replaced"},
	"http://club.example/":              {first: topic("tulip"), later: "302 http://pharmacy.example/offer", check: "outbound-replaced"},

	"http://www.hugedomains.com/":         {first: topic("domain")},
	"http://essays.example/parking":       {first: "<title>Why this domain is for sale</title>" + newsMenu + "<main>" + prose("essay")},
	"http://estate.example/":              {first: "<title>This house is for sale</title><p>Buy this cottage, with its own domain of ten acres."},
	"http://bit.ly/3xYz":                  {first: "301 http://shop.example/"},
	"http://doi.org/10.1000/182":          {first: "301 http://shop.example/guide"},
	"http://partner.example/go/shop":      {first: "301 http://shop.example/"},
	"http://mirror.example/guide":         {first: "302 http://shop.example/guide"},
	"http://shop.example/index.html":      {first: "301 /"},
	"http://shop.example/blog":            {first: "301 http://blog.shop.example/"},
	"http://shop.example/account":         {first: "302 /?next=/account"},
	"http://shop.example/old-guide":       {first: "301 /guide"},
	"http://daily.example/":               {first: "<title>Storm hits coast | Daily Post</title>", later: "<title>Council votes today | Daily Post</title>"},
	"http://wire.example/":                {first: "<title>Storm hits coast</title>" + newsMenu, later: "<title>Council votes today</title>" + newsMenu},
	"http://forum.example/":               {first: topic("cactus"), later: "<title>Sign in</title>"},
	"http://app.example/":                 {first: topic("palm"), later: "<div id=root></div><script src=/a.js></script>"},
	"http://retitled.example/":            {first: topic("moss"), later: strings.NewReplacer("<title>moss", "<title>Lichen", "<h1>moss", "<h1>Lichen").Replace(topic("moss"))},
	"http://nursery.example/lost-article": {first: "404", check: "broken-outbound"},
}

// practiceWeb plays every host: the site that has the links, their targets, and a plain page for any other URL.
func practiceWeb(later *atomic.Bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		target, known := practiceTargets[r.RequestURI]
		switch {
		case r.URL.Path == "/robots.txt":
			target.first = "404"
		case r.RequestURI == "http://links.example/":
			target.first = topic("home", slices.Sorted(maps.Keys(practiceTargets))...)
		case r.Host == "links.example":
			target.first = "404"
		case r.Host == "pharmacy.example":
			target.first = pills
		case !known:
			target.first = topic("spade")
		case later.Load() && target.later != "":
			target.first = target.later
		}
		version{r.RequestURI: target.first}.ServeHTTP(w, r)
	}
}

func TestOutboundLinksThatAnswer200(t *testing.T) {
	t.Parallel()
	var later atomic.Bool
	proxy, dir := testsite.Serve(t, practiceWeb(&later)), t.TempDir()
	const site, checks = "http://links.example", "broken-outbound,outbound-parked,outbound-to-home,outbound-moved,outbound-replaced"
	for round := range 3 { // with one round kept, the third knows the first only through the second
		crawl(t, dir, "--again", "--keep-rounds", "1", "--check-external", "--proxy", proxy.URL, site).exits(0)
		var want []string
		for url, target := range practiceTargets {
			if target.check != "" && (target.later == "" || round > 0) {
				want = append(want, target.check+" / "+url)
			}
		}
		for _, f := range reportAudit(t, "--check", checks, dir).exits(4).finds(site, want...) {
			if want := "https://web.archive.org/web/" + f.Target; f.Check != "outbound-moved" && f.Archive != want {
				t.Errorf("%s of %s names the copy %q", f.Check, f.Target, f.Archive)
			}
		}
		later.Store(true)
	}
	const copied = "https://web.archive.org/web/http://nursery.example/lost-article"
	report(t, "broken", dir).exits(4).says(`"archive":"` + copied)
	if !strings.Contains(read(t, dir, "report.html"), `href="`+copied) {
		t.Error("the report lacks the archived copy")
	}
	if slices.ContainsFunc(proxy.Log(), func(r testsite.Request) bool { return strings.Contains(r.Target, "archive.org") }) {
		t.Error("the Wayback Machine was asked")
	}
}
