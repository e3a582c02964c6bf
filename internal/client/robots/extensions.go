package robots

import (
	"time"

	"github.com/temoto/robotstxt"
)

// maxDelay is the longest Crawl-delay that counts.
const maxDelay = 365 * 24 * time.Hour

// The library gets one tidied line at a time, so that a line that it rejects does not affect the others.

// crawlDelay reads seconds, fractions included. Anything else is no delay.
func crawlDelay(value string) time.Duration {
	data, err := robotstxt.FromString("User-agent: *\nCrawl-delay: " + oneWord(value) + "\n")
	if err != nil {
		return 0
	}
	delay := data.FindGroup("*").CrawlDelay
	if delay < 0 || delay > maxDelay { // an overflow gives either sign, depending on the processor
		return 0
	}
	return delay
}

func sitemapURLs(value string) []string {
	if value == "" {
		return nil
	}
	data, err := robotstxt.FromString("Sitemap: " + oneWord(value) + "\n")
	if err != nil {
		return nil
	}
	return data.Sitemaps
}

// oneWord escapes what the library would split a value at, or complain of on standard error.
func oneWord(value string) string {
	var out []byte
	for _, c := range []byte(value) {
		if c <= ' ' || c > '~' {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
