// Package outbound owns the count of what a site links out to, and the two
// tables that show it. A reference is one pair of a page and an outbound URL.
package outbound

import (
	"bytes"
	"slices"

	"pipecrawl/internal/store/durable"
)

// A Domain is one that the site links to.
type Domain struct {
	Name                    string
	References, URLs, Pages int
}

// A Counter counts references that come grouped by domain, and within that by
// URL. It knows a page by its number, which is its place in order of URL.
type Counter struct {
	pages []page
	text  *durable.Mapped // the pages' URLs, one after another

	urls, domains uint32 // serial numbers of the current ones, from 1
	references    int    // of the current URL
	first         uint32 // of its pages, the least of the least depth
	domain        Domain
}

type page struct {
	start               int
	size, depth         uint32
	lastURL, lastDomain uint32 // the last that it was counted for
}

// NewCounter returns a Counter without pages. An empty tempDir is the system's.
func NewCounter(tempDir string) (*Counter, error) {
	text, err := durable.NewMapped(tempDir)
	return &Counter{text: text, urls: 1, domains: 1}, err
}

// Close gives back the disk space.
func (c *Counter) Close() { c.text.Close() }

// AddPage gives the next number to a page.
func (c *Counter) AddPage(url []byte, depth int) error {
	start, err := c.text.Append(url)
	c.pages = append(c.pages, page{start: start, size: uint32(len(url)), depth: uint32(depth)})
	return err
}

// EndPages comes after the last page, and before the first reference.
func (c *Counter) EndPages() error { return c.text.Map() }

// Page returns a page's URL.
func (c *Counter) Page(number uint32) string { return string(c.url(c.pages[number])) }

func (c *Counter) url(p page) []byte { return c.text.Bytes[p.start:][:p.size] }

// Find returns the number of the page at a URL.
func (c *Counter) Find(url string) (number uint32, found bool) {
	n, found := slices.BinarySearchFunc(c.pages, []byte(url), func(p page, url []byte) int { return bytes.Compare(c.url(p), url) })
	return uint32(n), found
}

// Add counts a page's link to the current URL, unless it has been counted.
func (c *Counter) Add(number uint32) {
	p, first := &c.pages[number], &c.pages[c.first]
	if p.lastURL == c.urls {
		return
	}
	if c.references == 0 || p.depth < first.depth || p.depth == first.depth && number < c.first {
		c.first = number
	}
	if p.lastDomain != c.domains {
		c.domain.Pages++
	}
	p.lastURL, p.lastDomain = c.urls, c.domains
	c.references++
}

// EndURL returns how many pages link to the current URL, and the first of them.
func (c *Counter) EndURL() (pages int, first uint32) {
	pages, c.references = c.references, 0
	if pages > 0 {
		c.urls++
		c.domain.URLs++
		c.domain.References += pages
	}
	return pages, c.first
}

// EndDomain returns the totals of the URLs that have ended since the last call.
func (c *Counter) EndDomain(name string) (d Domain) {
	d, c.domain = c.domain, Domain{}
	d.Name = name
	c.domains++
	return d
}

// EachPage calls visit for each page that links out, in order.
func (c *Counter) EachPage(visit func(url string) error) (err error) {
	for n := 0; n < len(c.pages) && err == nil; n++ {
		if c.pages[n].lastURL != 0 {
			err = visit(c.Page(uint32(n)))
		}
	}
	return err
}
