package report

import (
	"fmt"
	"hash/maphash"
	"io"

	"pipecrawl/internal/record"
)

// A Key stands for a URL in eight bytes, within one process.
type Key uint64

var seed = maphash.MakeSeed()

// KeyOf returns a URL's key.
func KeyOf(url string) Key { return Key(maphash.String(seed, url)) }

// EachRecord calls visit for every record in the named file of every level. The
// crawl wrote the URLs, so they are not put in canonical form again.
func (c *Crawl) EachRecord(name string, visit func(level int, r *record.Record) error) error {
	return c.EachRecordIf(name, func([]byte) bool { return true }, visit)
}

// EachRecordIf is EachRecord for only those whose line is wanted. The others are not decoded.
func (c *Crawl) EachRecordIf(name string, wanted func(line []byte) bool, visit func(level int, r *record.Record) error) error {
	var rec record.Record
	return c.Each(name, func(level int, r *record.Reader) error {
		for {
			line, err := r.Line()
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			} else if !wanted(line.Text) {
				continue
			}
			if err := rec.Decode(line.Text); err != nil {
				return fmt.Errorf("%s:%d is damaged (%w); restore the file, or crawl again with --fresh", line.File, line.Number, err)
			}
			if err := visit(level, &rec); err != nil {
				return err
			}
		}
	})
}
