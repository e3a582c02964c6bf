package report

import (
	"fmt"
	"io"

	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

// EachLine calls visit for every line of the named file of every level, unparsed.
func (c *Crawl) EachLine(name string, visit func(level int, line record.Line) error) error {
	return c.Each(name, func(level int, r *record.Reader) error {
		for {
			line, err := r.Line()
			if err == io.EOF {
				return nil
			}
			if err == nil {
				err = visit(level, line)
			}
			if err != nil {
				return err
			}
		}
	})
}

// Damaged is the error for a line of a crawl that is not what the crawl wrote.
func Damaged(line record.Line, cause error) error {
	return fmt.Errorf("%s:%d is damaged (%w); restore the file, or crawl again with --fresh", line.File, line.Number, cause)
}

// Domains remembers the domains of recent hosts, since millions of links name
// the same few and the public suffix list is slow to search.
type Domains map[string]string

const mostHosts = 1 << 15

// Of returns weburl.Domain(url).
func (d Domains) Of(url string) string {
	origin := weburl.Origin(url)
	domain, known := d[origin]
	if !known {
		if len(d) == mostHosts {
			clear(d)
		}
		root := origin + "/" // a copy, which lets go of the record's line
		domain = weburl.Domain(root)
		d[root[:len(origin)]] = domain
	}
	return domain
}
