package testsite

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// What a complete crawl of Faults finds.
const (
	FaultsInternalURLs = 47 // 8 single pages, 16 plants, 4 guides, 4 journal pages, 12 posts, a copy, 2 orphans
	FaultsReferences   = 2*FaultsInternalURLs + 16 + 4 + 12 + 4
	FaultsDomains      = 7
	// FaultsBrokenLinks are the internal ones: one in the footer of every page, and five more.
	FaultsBrokenLinks = FaultsInternalURLs + 5
	// FaultsBrokenOutbound are those that --check-external adds, with Elsewhere as its proxy.
	FaultsBrokenOutbound = 2
)

// Faults returns the site of a small plant nursery, with one or two of every
// fault that a report lists:
//
//	broken links        /gift-cards (in the footer), /plants/blue-poppy (410), /price-list.pdf,
//	                    /offers (redirects to a 404), /basket (a loop)
//	redirect chain      /shop → /store → /catalogue → /plants/
//	redirect loop       /basket ⇄ /checkout
//	orphans             /open-day, /christmas-trees
//	in the sitemap      /plants/giant-hogweed is dead, /thank-you is noindex
//	duplicate content   /visit and /find-us
//	titles              /delivery has none; the journal's four pages share one
//	deep pages          /journal/page/4, and the six oldest posts
//	not broken          /trade answers 403, and robots.txt forbids /account
//
// It links out to hosts under .example, which only Elsewhere answers for.
func Faults() http.Handler {
	pages := nurseryPages()
	redirects := map[string]string{
		"/shop": "/store", "/store": "/catalogue", "/catalogue": "/plants/",
		"/offers": "/spring-sale", "/basket": "/checkout", "/checkout": "/basket",
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case pages[path] != "":
			writeAs(w, "text/html; charset=utf-8", pages[path])
		case redirects[path] != "":
			http.Redirect(w, r, redirects[path], http.StatusMovedPermanently)
		case path == "/robots.txt":
			_, _ = fmt.Fprintf(w, "User-agent: *\nDisallow: /account\nSitemap: http://%s/sitemap.xml\n", r.Host)
		case path == "/sitemap.xml":
			writeAs(w, "application/xml", nurserySitemap(r.Host, pages))
		case path == "/plants/blue-poppy":
			http.Error(w, "We no longer grow this.", http.StatusGone)
		case path == "/trade":
			http.Error(w, "For trade customers only.", http.StatusForbidden)
		default:
			http.NotFound(w, r)
		}
	})
}

func nurserySitemap(host string, pages map[string]string) string {
	var b strings.Builder
	b.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n")
	for _, path := range append(slices.Sorted(maps.Keys(pages)), "/plants/giant-hogweed") {
		fmt.Fprintf(&b, "<url><loc>http://%s%s</loc></url>\n", host, path)
	}
	return b.String() + "</urlset>\n"
}

// Elsewhere is an HTTP proxy that answers for all other hosts itself. It gives
// each of the sites its host, and answers for all the hosts that Faults links to.
func Elsewhere(sites map[string]http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if site := sites[r.Host]; site != nil {
			direct := *r
			direct.RequestURI = r.URL.RequestURI() // a proxy is asked for the whole URL
			site.ServeHTTP(w, &direct)
			return
		}
		switch r.Host + r.URL.Path {
		case "seedbank.example/2016/catalogue", "growers.example/members/gone":
			http.NotFound(w, r)
		case "growers.example/members/fernhill":
			http.Redirect(w, r, "/members/gone", http.StatusFound)
		case "social.example/fernhill":
			http.Error(w, "Sign in first.", http.StatusForbidden)
		case "maps.example/robots.txt":
			_, _ = w.Write([]byte("User-agent: *\nDisallow: /\n"))
		default:
			WritePage(w, r.Host)
		}
	})
}
