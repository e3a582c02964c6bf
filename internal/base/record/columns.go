package record

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// A list of URLs may be a table, as a spreadsheet or a search console exports
// it. Its first lines decide that, and which column is read. A comma can be part
// of a URL, so a table without a header must show some other sign.

const (
	delimiters  = "\t;,|"
	sampleLines = 200
	sampleBytes = 1 << 20
	cellLines   = 100 // the most that a quoted cell may span
)

// A row is the cells of one or more lines.
type row struct {
	cells  []string
	line   int
	quoted bool
}

// readRow splits the lines that start at the i-th of those held, and returns how
// many it took. A line that is not valid CSV is split at every delimiter.
func (s *source) readRow(i int, delimiter string) (row, int) {
	text, number := s.held[i].text, s.held[i].number
	if delimiter != "\n" && bytes.Contains(text, []byte(`"`)) {
		for n := 1; n <= cellLines; n++ {
			r := csv.NewReader(bytes.NewReader(bytes.TrimRight(text, " ")))
			r.Comma, r.TrimLeadingSpace = rune(delimiter[0]), delimiter != "\t"
			if cells, err := r.Read(); err == nil {
				return row{cells, number, true}, n
			}
			if bytes.Count(text, []byte(`"`))%2 == 0 || !s.hold(i+n) {
				break
			}
			text = slices.Concat(text, []byte("\n"), s.held[i+n].text)
		}
	}
	return row{strings.Split(string(s.held[i].text), delimiter), number, false}, 1
}

// findTable sets the source's layout if it is a table. It waits for a second line only if the first is no plain URL.
func (s *source) findTable(warn func(string, ...any)) error {
	lines := 0
	for size, first := 0, true; lines < sampleLines && size < sampleBytes && s.hold(lines); lines++ {
		text := bytes.TrimSpace(s.held[lines].text)
		size += len(text)
		switch {
		case bytes.HasPrefix(text, []byte("PK\x03\x04")):
			return fmt.Errorf("%s is a spreadsheet or a zip file; save its URLs as CSV", s.name)
		case len(text) == 0 || text[0] == '#':
		case startsRecord(text), first && !bytes.ContainsAny(s.held[lines].text, delimiters) && isURL(string(text)):
			return nil
		default:
			first = false
		}
	}
	doubted := ""
	for _, delimiter := range strings.Split(delimiters+"\n", "") { // the last stands for a table of one column
		var rows []row
		for i := 0; i < lines; {
			r, n := s.readRow(i, delimiter)
			i += n
			if !r.isBlank() && !r.isComment() {
				rows = append(rows, r)
			}
		}
		if t := layoutOf(rows, delimiter); t != nil && (s.table == nil || t.fit > s.table.fit) {
			s.table = t
		} else if t == nil && mayBeTable(rows) {
			doubted = delimiter
		}
	}
	switch t := s.table; {
	case t != nil && len(t.urlColumns) > 1:
		return fmt.Errorf("%s has more than one column of URLs: %s; keep only the one to read", s.name, t.names(t.urlColumns))
	case t == nil && doubted != "" && warn != nil:
		warn("%s: every line has a %q, which is read as part of its URL; if the file is a table, give it a header row", s.name, doubted)
	}
	return nil
}

func (r row) isBlank() bool { return strings.TrimSpace(strings.Join(r.cells, "")) == "" }

// isComment tells a comment from a row whose first cell starts with "#".
func (r row) isComment() bool {
	text, marked := strings.CutPrefix(r.cell(0), "#")
	switch {
	case !marked || len(r.cells) == 1:
		return marked
	case text == "" || startsWithDigit(text): // the column "#", or "#1 best seller"
		return false
	case text[0] == ' ' && !startsWithDigit(text[1:]), isFullURL(text):
		return true
	}
	return !r.hasLater(isURL) // as after "#sale" or "#N/A"
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func (r row) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

// nextCell is next for a table.
func (s *source) nextCell() (Line, error) {
	for t := s.table; s.hold(0); {
		r, n := s.readRow(0, t.delimiter)
		s.held = s.held[n:]
		line := Line{Text: []byte(r.cell(t.column)), File: s.name, Number: r.line}
		switch {
		case r.line < t.firstLine || r.isBlank() || strings.HasPrefix(r.cell(t.column), "---") || r.isComment() || slices.Equal(r.cells, t.header):
		case len(line.Text) == 0:
			return line, lineError{fmt.Errorf("the row has no URL in %s", t.names([]int{t.column}))}
		case len(r.cells) > t.width && t.delimiter != "\t" && !(row{cells: r.cells[t.width:]}).isBlank():
			return line, lineError{fmt.Errorf("the row has %d columns, not %d; put quotes around a cell that has a %q", len(r.cells), t.width, t.delimiter)}
		default:
			return line, nil
		}
	}
	_, err := s.take()
	return Line{File: s.name, Number: s.number}, err
}
