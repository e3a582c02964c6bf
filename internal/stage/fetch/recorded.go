package fetch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/journal"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 16 << 20

// unrecorded calls visit for each record of in that neither --skip-recorded nor
// --defer holds. If they hold any, all are sorted together, where a recorded URL has
// the empty value and so comes just before the input's lines for it.
func (r *run) unrecorded(in *record.Reader, visit func(*record.Record) error) (err error) {
	sorter := sortedset.NewSorter(sortMemory, r.limits.State)
	defer func() { err = errors.Join(err, sorter.Close()) }()
	recorded, err := listWhole(r.SkipRecorded, sorter, r.out.is(r.SkipRecorded))
	if err != nil {
		return fmt.Errorf("--skip-recorded: %w", err)
	}
	deferred, err := listWhole(r.Defer, sorter, true)
	if err != nil {
		return fmt.Errorf("--defer: %w", err)
	}
	none := recorded+deferred == 0
	var line []byte
	err = in.Each(func(rec *record.Record) error {
		r.client.Note(rec)
		if none {
			return visit(rec)
		}
		line = frontierLine(line[:0], rec)
		return sorter.Add([]byte(rec.URL), line[:len(line)-1])
	})
	if err != nil || none {
		return err
	}
	return passRecorded(sorter, visit)
}

// listWhole adds the URLs of a file's whole records to sorter. A file that is
// appended to loses the half line that a kill left, which would spoil the next record.
func listWhole(path string, sorter *sortedset.Sorter, appended bool) (int, error) {
	whole, err := journal.Walk(path, "", func(page *record.Record) error { return sorter.Add([]byte(page.URL), nil) })
	if err != nil || !appended {
		return whole.Count, err
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer f.Close()
	rest, err := bufio.NewReader(io.NewSectionReader(f, whole.Pages, record.MaxLine)).ReadBytes('\n')
	if err == nil && bytes.IndexByte(rest, 0) < 0 { // zeros are what a power cut leaves
		return 0, fmt.Errorf("%s:%d: not a record, so the lines after it would not count; remove that line", path, whole.Count+1)
	}
	return whole.Count, journal.Cut(path, whole.Pages)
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
