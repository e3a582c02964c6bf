package testsite

import (
	"fmt"
	"hash/fnv"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	endlessDepth  = 20
	endlessWidth  = 15 // real pages at each depth
	searchLinks   = 25
	filterOptions = 3
)

// Endless is a site of 301 real pages, down to depth 20, beside five spaces
// that never end: a search, a calendar, a shop's filters, a path loop, and a
// members' area that hands out a new session id with every page.
type Endless struct{}

// RealPages returns the least depth of each real page, by its target.
func (Endless) RealPages() map[string]int {
	depths := map[string]int{"/": 0}
	for n := range endlessDepth * endlessWidth {
		depths[guidePage(n)] = n/endlessWidth + 1
	}
	return depths
}

func (e Endless) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	links := e.Links(r.RequestURI)
	if links == nil {
		http.NotFound(w, r)
		return
	}
	section, _, _ := strings.Cut(r.URL.Path[1:], "/")
	WritePage(w, "Endless "+section+": "+r.RequestURI, links...)
}

// Links returns the hrefs on the page at target, or nil if there is no such page.
func (Endless) Links(target string) []string {
	path, query, _ := strings.Cut(target, "?")
	section, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch section {
	case "":
		return append(guideRow(0), "/search/start", "/calendar/2024-01-01", "/shop", "/loop/", "/members/home")
	case "guide":
		return guideLinks(rest)
	case "search":
		links := []string{"/"}
		for i := range searchLinks {
			links = append(links, "/search/"+tokenOf(rest, i))
		}
		return links
	case "calendar":
		day, err := time.Parse(time.DateOnly, rest)
		if err != nil {
			return nil
		}
		return []string{"/", day.AddDate(0, 0, -1).Format(time.DateOnly), day.AddDate(0, 0, 1).Format(time.DateOnly)}
	case "shop":
		return filterLinks(query)
	case "loop":
		return []string{"/", "more/", "again/"}
	case "members":
		session := "?visit=" + tokenOf(target, 0)
		return []string{"/", "/members/home" + session, "/members/news" + session, "/members/help/faq" + session}
	}
	return nil
}

func guidePage(n int) string { return fmt.Sprintf("/guide/%d.html", n) }

func guideRow(row int) (links []string) {
	for n := row * endlessWidth; n < (row+1)*endlessWidth; n++ {
		links = append(links, guidePage(n))
	}
	return links
}

func guideLinks(file string) []string {
	n, err := strconv.Atoi(strings.TrimSuffix(file, ".html"))
	if err != nil || n < 0 || n >= endlessDepth*endlessWidth {
		return nil
	}
	links := append(guideRow(n/endlessWidth), "/", "/search/start")
	if below := n + endlessWidth; below < endlessDepth*endlessWidth {
		links = append(links, guidePage(below))
	}
	return links
}

func filterLinks(query string) []string {
	chosen, _ := url.ParseQuery(query)
	links := []string{"/"}
	for _, name := range strings.Fields(filterNames) {
		for option := range filterOptions {
			next := maps.Clone(chosen)
			next.Set(name, strconv.Itoa(option))
			links = append(links, "/shop?"+next.Encode())
		}
	}
	return links
}

const filterNames = "brand colour fabric fit length maker price rating sale season size style"

func tokenOf(text string, i int) string {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, i, text)
	return fmt.Sprintf("%016x", h.Sum64())
}
