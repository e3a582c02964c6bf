package report

import (
	"strings"

	"pipecrawl/internal/base/weburl"
)

// Candidates returns the URLs that a person may mean who types one whole,
// without its scheme, or as a path on the crawl's site. The likeliest comes first.
func (c *Crawl) Candidates(typed string) ([]string, error) {
	typed = strings.TrimSpace(typed)
	var full []string
	switch {
	case strings.HasPrefix(typed, "/") && c.Start != "":
		for _, site := range append([]string{c.Start}, c.Sites...) {
			full = append(full, weburl.Origin(site)+typed)
		}
	case strings.Contains(typed, "://"):
		full = []string{typed}
	default:
		full = []string{"https://" + typed, "http://" + typed}
	}
	var urls []string
	for _, s := range full {
		url, _, err := weburl.Typed(s)
		if err != nil {
			return nil, err
		}
		if route := weburl.Route(s); route != "" {
			urls = append(urls, url+route)
		}
		urls = append(urls, url)
	}
	return urls, nil
}

// Archived returns the address of a URL's newest copy in the Wayback Machine, which may have none. A secret URL gets "".
func Archived(url string) string {
	if weburl.HasSecret(url) {
		return ""
	}
	return "https://web.archive.org/web/" + url
}

// Section returns the first folder of a URL's path below the crawl's base, as in "/blog/", or that base for a page at the top.
func (c *Crawl) Section(url string) string {
	path, _, _ := strings.Cut(weburl.Target(weburl.Document(url)), "?")
	base := c.BasePath()
	if !strings.HasPrefix(path, "/") {
		return "/" // it is no URL
	} else if !strings.HasPrefix(path, base) {
		base = "/"
	}
	return path[:len(base)+strings.IndexByte(path[len(base):], '/')+1]
}
