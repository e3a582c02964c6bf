package report

import (
	"hash/maphash"
	"io"

	"pipecrawl/internal/base/record"
)

// A Key is a hash of a URL. It is valid only within one process.
type Key uint64

var seed = maphash.MakeSeed()

// KeyOf returns a URL's key.
func KeyOf(url string) Key { return Key(maphash.String(seed, url)) }

// EachRecord calls visit for every record in the named file of every level. The
// crawl wrote the URLs, so they are not put in canonical form again.
func (c *Crawl) EachRecord(name string, visit func(level int, r *record.Record) error) error {
	return c.each(name, (*record.Reader).Line, visit)
}

// EachRecordWith is EachRecord for only those whose line holds a text. If that is rare, it is much quicker.
func (c *Crawl) EachRecordWith(name, text string, visit func(level int, r *record.Record) error) error {
	part := []byte(text)
	return c.each(name, func(r *record.Reader) (record.Line, error) { return r.LineWith(part) }, visit)
}

func (c *Crawl) each(name string, next func(*record.Reader) (record.Line, error), visit func(int, *record.Record) error) error {
	var rec record.Record
	return c.Each(name, func(level int, r *record.Reader) error {
		for {
			line, err := next(r)
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			if err := rec.Decode(line.Text); err != nil {
				return r.Malformed(line, err)
			}
			if err := visit(level, &rec); err != nil {
				return err
			}
		}
	})
}
