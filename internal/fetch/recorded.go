package fetch

import (
	"errors"
	"fmt"

	"pipecrawl/internal/journal"
	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

const sortMemory = 16 << 20

// unrecorded calls visit for each record of in that --skip-recorded does not
// hold. If that holds any, both are sorted together, where a recorded URL has
// the empty value and so comes just before the input's lines for it.
func (r *run) unrecorded(in *record.Reader, visit func(*record.Record) error) (err error) {
	sorter := sortedset.NewSorter(sortMemory, r.limits.State)
	defer func() { err = errors.Join(err, sorter.Close()) }()
	whole, err := journal.Walk(r.SkipRecorded, "", func(page *record.Record) error {
		return sorter.Add([]byte(page.URL), nil)
	})
	if err != nil {
		return fmt.Errorf("--skip-recorded: %w", err)
	}
	var line []byte
	err = in.Each(func(rec *record.Record) error {
		if r.client.Note(rec); whole.Count == 0 {
			return visit(rec)
		}
		entry := rec.Frontier()
		line = entry.Append(line[:0])
		return sorter.Add([]byte(rec.URL), line[:len(line)-1])
	})
	if err != nil || whole.Count == 0 {
		return err
	}
	return passRecorded(sorter, visit)
}

func passRecorded(sorter *sortedset.Sorter, visit func(*record.Record) error) error {
	var last string
	var recorded bool
	var rec record.Record
	return sorter.Each(func(url, line []byte) error {
		if len(line) == 0 {
			last, recorded = string(url), true
		}
		if recorded && last == string(url) {
			return nil
		}
		if err := rec.Decode(line); err != nil {
			return err
		}
		return visit(&rec)
	})
}
