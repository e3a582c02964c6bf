package record

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pipecrawl/internal/weburl"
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

// A layout says where a table has its URLs.
type layout struct {
	delimiter string
	column    int
	header    []string // nil if there is none
	firstLine int      // the number of the first that is a row
	width     int      // of the header, or of the first row

	urlColumns []int
	fit        int // how many of the first rows have that width, by which the delimiter is chosen
}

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
		switch size += len(text); {
		case bytes.HasPrefix(text, []byte("PK\x03\x04")):
			return fmt.Errorf("%s is a spreadsheet or a zip file; save its URLs as CSV", s.name)
		case len(text) == 0 || text[0] == '#':
		case text[0] == '{', first && !bytes.ContainsAny(s.held[lines].text, delimiters) && isURL(string(text)):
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
			if i += n; !r.isBlank() && !r.isComment() {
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

// isComment leaves the header of a column named "#", and the rows of one that counts "#1".
func (r row) isComment() bool {
	mark, ok := strings.CutPrefix(strings.TrimSpace(r.cells[0]), "#")
	return ok && (len(r.cells) == 1 || strings.Trim(mark, "0123456789") != "")
}

func (r row) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

func isURL(cell string) bool {
	_, _, err := weburl.Typed(cell)
	return err == nil
}

// isFullURL tells a URL from a name such as "Node.js", which may or may not be a host.
func isFullURL(cell string) bool { return strings.Contains(cell, "://") && isURL(cell) }

var namesURLs = regexp.MustCompile(`(?i)^[^:/.]*\b(ur[li]|loc|location|add?ress(e|es)?|link|page|(web)?site|domain|host)s?\b[^:/.]*$`)

// layoutOf returns nil unless the rows are a table with that delimiter.
func layoutOf(rows []row, delimiter string) *layout {
	first, columns := urlColumns(rows, isFullURL)
	if columns == nil {
		first, columns = urlColumns(rows, isURL)
	}
	if columns == nil {
		return nil
	}
	data := rows[first:]
	t := &layout{delimiter: delimiter, column: columns[0], urlColumns: columns, firstLine: data[0].line, width: len(data[0].cells)}
	if header, ok := headerOf(rows[:first], data, t); ok {
		t.header, t.width, t.firstLine = header.cells, len(header.cells), header.line+1
	}
	if t.header == nil && !showsColumns(data, t) {
		return nil
	}
	for _, r := range rows {
		if len(r.cells) == t.width && t.width > 1 {
			t.fit++
		}
	}
	if t.header == nil && first > 0 && len(rows[0].cells) == t.width {
		t.firstLine = rows[0].line // these are rows, and are named for lacking a URL
	}
	return t
}

// urlColumns returns the first row that has a URL, and the columns in which most cells that are not empty hold one.
func urlColumns(rows []row, isURL func(string) bool) (first int, columns []int) {
	widest := 0
	for _, r := range rows {
		widest = max(widest, len(r.cells))
	}
	first = len(rows)
	for column := range widest {
		start := slices.IndexFunc(rows, func(r row) bool { return isURL(r.cell(column)) })
		if start < 0 {
			continue
		}
		urls, others := 0, 0
		for _, r := range rows[min(start, first):] {
			if isURL(r.cell(column)) {
				urls++
			} else if r.cell(column) != "" {
				others++
			}
		}
		if urls > others {
			first, columns = min(first, start), append(columns, column)
		}
	}
	return first, columns
}

// headerOf returns the last of the rows above the data that names the column of URLs
// as such, or else the last that is as wide as most of the data.
func headerOf(above, data []row, t *layout) (header row, found bool) {
	for _, r := range slices.Backward(above) {
		alike := 0
		for _, d := range data {
			if len(d.cells) == len(r.cells) {
				alike++
			}
		}
		name, fits := r.cell(t.column), len(r.cells) > 1 && 2*alike >= len(data)
		if namesURLs.MatchString(strings.ReplaceAll(name, "_", " ")) && (fits || len(r.cells) > 1 && t.width > 1 || t.delimiter == "\n") {
			return r, true
		}
		if fits && !found && name != "" && !strings.Contains(name, "/") {
			header, found = r, true
		}
	}
	return header, found
}

var (
	numberCell = regexp.MustCompile(`^-?[\d.,]+%?$`)
	nameCell   = regexp.MustCompile(`^\p{Lu}\pL*\d*$`)
)

// showsColumns reports whether rows without a header have something that no list of URLs has.
func showsColumns(data []row, t *layout) bool {
	if slices.ContainsFunc(data, func(r row) bool { return len(r.cells) < 2 }) {
		return t.delimiter == "\t" && t.width > 1
	}
	if t.delimiter == "\t" || t.column > 0 {
		return true
	}
	numbered, named := true, true
	for _, r := range data {
		url, rest := r.cell(0), r.cells[1:]
		if r.quoted || strings.HasSuffix(url, "/") || !isURL(strings.Join(r.cells, t.delimiter)) ||
			slices.ContainsFunc(rest, func(cell string) bool { return strings.Contains(cell, " ") }) {
			return true
		}
		if len(r.cells) != t.width || r.continuesURL() {
			numbered = false
		}
		numbered, named = numbered && slices.ContainsFunc(rest, numberCell.MatchString), named && slices.ContainsFunc(rest, nameCell.MatchString)
	}
	return numbered && named ||
		!slices.ContainsFunc(data, func(r row) bool { return r.cell(len(r.cells)-1) != "" }) ||
		!slices.ContainsFunc(data, func(r row) bool {
			return !slices.ContainsFunc(r.cells[1:], isFullURL) || strings.Contains(r.cells[0], "?")
		})
}

var urlPart = regexp.MustCompile(`[/?=&]|\.[a-z]{3,4}$`)

func (r row) continuesURL() bool { return slices.ContainsFunc(r.cells[1:], urlPart.MatchString) }

// mayBeTable reports whether the rows read as well with columns as without.
func mayBeTable(rows []row) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(r row) bool {
		return len(r.cells) < 2 || len(r.cells) != len(rows[0].cells) || !isURL(r.cell(0)) || r.continuesURL()
	})
}

func (t *layout) names(columns []int) string {
	var names []string
	for _, column := range columns {
		if name := (row{cells: t.header}).cell(column); name != "" {
			names = append(names, strconv.Quote(name))
		} else {
			names = append(names, fmt.Sprint("column ", column+1))
		}
	}
	return strings.Join(names, " and ")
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
