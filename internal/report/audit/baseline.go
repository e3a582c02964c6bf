package audit

import (
	"bytes"
	"context"
	"database/sql/driver"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"pipecrawl/internal/record"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/sortedset"
)

const baselineTable = "CREATE TEMP TABLE baseline (name TEXT, url TEXT, target TEXT, PRIMARY KEY (name, url, target)) WITHOUT ROWID"

// A Baseline is a set of findings that are already known.
type Baseline struct {
	keys *sortedset.Sorter // check, url and target, parted by zero bytes
}

// ReadBaseline reads what the format jsonl or csv wrote. An empty file is a site without findings.
func ReadBaseline(r *record.Reader) (*Baseline, error) {
	b := &Baseline{sortedset.NewSorter(sortMemory, "")}
	var table baselineCSV
	for {
		line, err := r.Line()
		if err == io.EOF {
			return b, nil
		}
		if err == nil {
			err = b.add(line, &table)
		}
		if err != nil {
			b.Close()
			return nil, err
		}
	}
}

func (b *Baseline) add(line record.Line, table *baselineCSV) (err error) {
	var f Finding
	if line.Text[0] == '{' {
		err = json.Unmarshal(line.Text, &f)
	} else if table.header == nil && table.start(line.Text) || table.header != nil && len(bytes.Trim(line.Text, ",;\t")) == 0 {
		return nil
	} else {
		f, err = table.row(line.Text)
	}
	if err == nil && (f.URL == "" || f.Check == "") {
		err = errors.New("it lacks url or check")
	}
	if err != nil {
		return fmt.Errorf("%s:%d is not a finding (%w); a baseline is the output of report audit, as jsonl or csv", line.File, line.Number, err)
	}
	return b.keys.Add([]byte(f.Check+"\x00"+f.URL+"\x00"+f.Target), nil)
}

// A baselineCSV reads rows by the names in their header. No cell of ours holds a line break.
type baselineCSV struct {
	header []string
	comma  rune
}

// start reports whether a line is the header, with any separator that spreadsheets use.
func (t *baselineCSV) start(line []byte) bool {
	for _, t.comma = range ",;\t" {
		if cells, _ := t.cells(line); slices.Contains(cells, "check") && slices.Contains(cells, "url") && slices.Contains(cells, "target") {
			t.header = cells
			return true
		}
	}
	return false
}

func (t *baselineCSV) cells(line []byte) ([]string, error) {
	r := csv.NewReader(bytes.NewReader(line))
	r.Comma = t.comma
	cells, err := r.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

func (t *baselineCSV) row(line []byte) (Finding, error) {
	if t.header == nil {
		return Finding{}, errors.New("it is neither a record nor the header of a table")
	}
	cells, err := t.cells(line)
	cell := func(name string) string {
		if i := slices.Index(t.header, name); i < len(cells) {
			return cells[i]
		}
		return ""
	}
	target := cell("target")
	if len(target) > 1 && target[0] == '\'' && strings.IndexByte("=+-@", target[1]) >= 0 {
		target = target[1:] // the apostrophe kept a spreadsheet from running it
	}
	return Finding{URL: cell("url"), Check: cell("check"), Target: target}, err
}

// Close gives back the baseline's memory and disk space.
func (b *Baseline) Close() { _ = b.keys.Close() } // only scratch space

func (b *Baseline) load(ctx context.Context, db *crawldb.DB) error {
	return db.Insert(ctx, "baseline", func(add func(...driver.Value) error) error {
		last := ""
		return b.keys.Each(func(key, _ []byte) error {
			if string(key) == last {
				return nil
			}
			last = string(key)
			parts := strings.SplitN(last, "\x00", 3)
			return add(parts[0], parts[1], parts[2])
		})
	})
}
