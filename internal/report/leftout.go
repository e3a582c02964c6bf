package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
)

// HasLeftOut reports whether this round has written its sitemap, and left-out.csv beside it.
func (c *Crawl) HasLeftOut() bool {
	_, err := os.Stat(c.Path(crawldir.LeftOut))
	return !errors.Is(err, fs.ErrNotExist) && c.Outcome != "" && c.Step != crawldir.StepNotFound && c.Step != crawldir.StepList
}

// LeftOut calls visit for each row of left-out.csv, if the crawl HasLeftOut.
func (c *Crawl) LeftOut(visit func(url, reason, instead string) error) error {
	if !c.HasLeftOut() {
		return nil
	}
	f, err := os.Open(c.Path(crawldir.LeftOut))
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only read from
	rows := csv.NewReader(f)
	rows.FieldsPerRecord, rows.ReuseRecord = 3, true
	for header := true; ; header = false {
		switch row, err := rows.Read(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return fmt.Errorf("%s is damaged (%w); write it anew with: sitemap write --out %s %[3]s", f.Name(), err, c.Path())
		case !header:
			if err := visit(row[0], row[1], row[2]); err != nil {
				return err
			}
		}
	}
}

// Indexable returns the test for an HTML page that a search engine would index.
// One record cannot show where its canonical ends, nor that it is a soft 404, so
// once the sitemap is written its judgement counts.
func (c *Crawl) Indexable() (func(*record.Record) bool, error) {
	var out []Key
	err := c.LeftOut(func(url, reason, _ string) error {
		if slices.Contains([]string{verdict.Canonical, verdict.SoftNotFound, verdict.Refresh}, reason) {
			out = append(out, KeyOf(url))
		}
		return nil
	})
	slices.Sort(out)
	judged := c.HasLeftOut()
	return func(page *record.Record) bool {
		_, isOut := slices.BinarySearch(out, KeyOf(page.URL))
		reason := verdict.NotIndexable(page)
		return page.HTML() && !isOut && (reason == "" || reason == verdict.Canonical && judged)
	}, err
}
