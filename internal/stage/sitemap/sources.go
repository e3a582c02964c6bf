package sitemap

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"path"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/store/crawldir"
)

// maxLinked is how many sitemaps are taken from a crawl's links.
const maxLinked = 10_000

// sourcesOf returns where the sites of a crawl have, or may have, their sitemaps.
func sourcesOf(crawl *crawldir.Snapshot) ([]source, error) {
	roots, guesses := map[string]bool{}, map[string]string{} // URL → from
	for _, start := range crawl.Sites {
		target, _, _ := strings.Cut(weburl.Target(start), "?")
		if !strings.Contains(path.Base(target), ".") {
			target = strings.TrimSuffix(target, "/") + "/" // /docs may stand for /docs/
		}
		if dir, _ := path.Split(target); dir != "/" {
			guesses[weburl.Origin(start)+dir+"sitemap.xml"] = ""
		}
	}
	err := crawl.Each(crawldir.Pages, func(level int, pages *record.Reader) error {
		return pages.Each(func(page *record.Record) error {
			// A dead host among the seeds has its record, and must not keep the crawl from ending.
			if level == 0 && page.Status != 0 {
				roots[weburl.Origin(page.URL)+"/"] = true
			}
			if len(guesses) < maxLinked && mayBeSitemap(page, crawl.Sites) {
				guesses[page.URL] = page.From
			}
			return nil
		})
	})

	var sources []source
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		sources = append(sources, source{Request: web.Request{URL: root}})
	}
	for _, url := range slices.Sorted(maps.Keys(guesses)) {
		sources = append(sources, source{Request: web.Request{URL: url, From: guesses[url]}, guess: true})
	}
	return sources, err
}

// outside reports whether the crawl is of a folder that does not hold a URL. Such a crawl needs no network.
func (r *reader) outside(url string) bool {
	return r.Crawl != nil && r.Crawl.Settings.Root != "" &&
		!slices.ContainsFunc(r.Crawl.Sites, func(folder string) bool {
			return weburl.Site(url) == weburl.Site(folder) && strings.HasPrefix(weburl.Target(url), weburl.Target(folder))
		})
}

// mayBeSitemap goes by how the crawl came to a URL and by its name. The content has the last word.
func mayBeSitemap(page *record.Record, starts []string) bool {
	declared := slices.Contains(strings.Fields(strings.ToLower(page.Rel)), "sitemap")
	switch {
	case !page.OK():
		return declared && page.Redirect()
	case page.Type == "text/html" && page.Title != "":
		return false
	case sitemapName.MatchString(page.URL):
		return true
	case page.HTML() || page.Type == "application/pdf" || page.Kind == record.KindAsset:
		return declared
	}
	return declared || slices.Contains(starts, page.URL) ||
		strings.Contains(strings.ToLower(weburl.Target(page.URL)), "sitemap") && (strings.HasSuffix(page.Type, "xml") || page.Type == "text/plain")
}

// isOurs reports whether a download is the sitemap that the crawl wrote last, or a part of any that we wrote.
func isOurs(dir crawldir.Dir, body *spool) bool {
	if match := partPattern.FindStringSubmatch(path.Base(body.url)); match != nil {
		return match[2] == shortHash(body.sum)
	}
	written := sha256.New()
	return path.Base(body.url) == crawldir.Sitemap && copyFile(written, dir.Path(crawldir.Sitemap)) == nil &&
		bytes.Equal(written.Sum(nil), body.sum.Sum(nil))
}
