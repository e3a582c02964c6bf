package audit

import (
	"bufio"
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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/sortedset"
)

const baselineTable = "CREATE TEMP TABLE baseline (name TEXT, url TEXT, target TEXT, PRIMARY KEY (name, url, target)) WITHOUT ROWID"

// A Baseline is a set of findings that are already known.
type Baseline struct {
	keys *sortedset.Sorter // check, url and target, separated by zero bytes
}

// ReadBaseline reads what the format jsonl or csv wrote. An empty file is a site without findings.
func ReadBaseline(name string, raw io.Reader) (*Baseline, error) {
	plain, err := record.Decompress(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer func() { _ = plain.Close() }() // only read from
	lines := bufio.NewScanner(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, record.MaxLine)
	lines.Split(scanLines)

	b := &Baseline{sortedset.NewSorter(sortMemory, "")}
	var table baselineCSV
	for number := 1; err == nil && lines.Scan(); number++ {
		if f, fault := parseFinding(bytes.TrimSpace(lines.Bytes()), &table); fault != nil {
			err = fmt.Errorf("%s:%d is not a finding (%w); a baseline is the output of report audit, as jsonl or csv", name, number, fault)
		} else if f != nil {
			err = b.keys.Add([]byte(f.Check+"\x00"+weburl.Mask(f.URL)+"\x00"+weburl.Mask(f.Target)), nil)
		}
	}
	if err == nil && lines.Err() != nil {
		err = fmt.Errorf("%s: %w", name, lines.Err())
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// scanLines is bufio.ScanLines, and also ends a line at a lone carriage return.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// An identity is what makes two findings the same.
type identity struct{ URL, Check, Target string }

// parseFinding returns nil for an empty line or row, a comment and a header. "##" starts the format markdown.
func parseFinding(line []byte, table *baselineCSV) (*identity, error) {
	var f identity
	var err error
	switch {
	case len(bytes.Trim(line, ",;\t\"")) == 0 || line[0] == '#' && !bytes.HasPrefix(line, []byte("##")):
		return nil, nil
	case line[0] == '{':
		err = json.Unmarshal(line, &f)
	case table.start(line):
		return nil, nil
	default:
		f, err = table.row(line)
	}
	if err == nil && (f.URL == "" || f.Check == "") {
		err = errors.New("it lacks url or check")
	}
	return &f, err
}

// A baselineCSV reads rows by the names in their header. No cell of ours holds a line break.
type baselineCSV struct {
	header []string
	comma  rune
}

// start reports whether a line is the header, with any separator that spreadsheets use.
func (t *baselineCSV) start(line []byte) bool {
	if !bytes.Contains(bytes.ToLower(line), []byte("target")) {
		return false
	}
	for _, comma := range ",;\t" {
		header, _ := (&baselineCSV{comma: comma}).cells(bytes.ToLower(line))
		if slices.Contains(header, "check") && slices.Contains(header, "url") && slices.Contains(header, "target") {
			t.header, t.comma = header, comma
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

func (t *baselineCSV) row(line []byte) (identity, error) {
	if t.header == nil {
		return identity{}, errors.New("it is neither a record nor the header of a table")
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
	return identity{URL: cell("url"), Check: cell("check"), Target: target}, err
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
