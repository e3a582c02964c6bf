package testsite

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A Newsroom is a news site of that many articles behind paged listings. Each
// article cites Citations outbound URLs that no other does. Pages are made on
// request, so the site may be of any size.
type Newsroom int

// Citations is how many outbound URLs an article of a Newsroom has.
const Citations = 49

const (
	newsSections   = 12
	newsPerListing = 50
	newsPager      = 10 // a listing links this many of those after it
	newsDomains    = 5000
)

var newsWords = strings.Fields(`council budget harbour festival election river museum transit school weather market court
	bridge orchestra housing science league energy garden library hospital airport theatre election-night forest coast`)

// listings is how many pages of listing a section has. Article n is in section n % newsSections.
func (n Newsroom) listings(section int) int {
	articles := (int(n) - section + newsSections - 1) / newsSections
	return max(1, (articles+newsPerListing-1)/newsPerListing)
}

// Pages is how many pages the site has in all.
func (n Newsroom) Pages() int {
	pages := 1 + int(n)
	for section := range newsSections {
		pages += n.listings(section)
	}
	return pages
}

func (n Newsroom) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.URL.Path, "/")
	number := func(i int) int {
		v, _ := strconv.Atoi(parts[i])
		return v
	}
	page := make([]byte, 0, 12<<10)
	switch {
	case r.URL.Path == "/":
		page = newsHead(page, "The Daily Practice")
	case len(parts) == 5 && parts[1] == "section" && number(2) < newsSections && number(4) < n.listings(number(2)):
		page = n.listing(page, number(2), number(4))
	case len(parts) == 4 && parts[1] == "story" && number(2) < int(n):
		page = n.article(page, number(2))
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(page)))
	_, _ = w.Write(page)
}

func newsHead(page []byte, title string) []byte {
	page = fmt.Appendf(page, "<!DOCTYPE html>\n<html lang=\"en\"><head><title>%s</title></head>\n<body><nav><a href=\"/\">Home</a>\n", title)
	for section := range newsSections {
		page = fmt.Appendf(page, "<a href=\"/section/%d/page/0\">%s</a>\n", section, newsWords[section])
	}
	return fmt.Appendf(page, "</nav><h1>%s</h1>\n", title)
}

func (n Newsroom) listing(page []byte, section, number int) []byte {
	page = newsHead(page, fmt.Sprintf("%s, page %d", newsWords[section], number))
	for i := number * newsPerListing; i < (number+1)*newsPerListing && i*newsSections+section < int(n); i++ {
		page = newsStoryLink(page, i*newsSections+section)
	}
	for next := number + 1; next <= number+newsPager && next < n.listings(section); next++ {
		page = fmt.Appendf(page, "<a href=\"/section/%d/page/%d\">%[2]d</a>\n", section, next)
	}
	return page
}

func (n Newsroom) article(page []byte, id int) []byte {
	page = newsHead(page, fmt.Sprintf("Story %d: %s", id, newsSlug(id)))
	for i := range Citations {
		cited := id*Citations + i
		page = append(page, "<p>Further reporting on the matter comes from <a href=\"https://www.source"...)
		page = strconv.AppendInt(page, int64(scatter(cited)%newsDomains), 10)
		page = append(append(append(page, ".test/"...), newsSlug(cited)...), '/')
		page = strconv.AppendInt(page, int64(cited), 10)
		page = append(append(append(page, "\">"...), newsWords[cited%len(newsWords)]...), "</a>.</p>\n"...)
	}
	for back := 1; back <= 3 && id >= back*newsSections; back++ {
		page = newsStoryLink(page, id-back*newsSections)
	}
	return page
}

func newsStoryLink(page []byte, id int) []byte {
	return fmt.Appendf(page, "<li><a href=\"/story/%d/%s\">Story %[1]d</a></li>\n", id, newsSlug(id))
}

func newsSlug(id int) string {
	h, n := scatter(id+1), len(newsWords)
	return newsWords[h%n] + "-" + newsWords[h/n%n] + "-" + newsWords[h/n/n%n]
}

// scatter is Fibonacci hashing: neighbours get unrelated numbers.
func scatter(n int) int { return int(uint64(n) * 0x9e3779b97f4a7c15 >> 34) }
