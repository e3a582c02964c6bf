package record

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pipecrawl/internal/base/weburl"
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

// isURL takes bytes that are not UTF-8 for a letter, so that a file's encoding
// does not change its layout. A URL with such bytes is refused when its row is read.
func isURL(cell string) bool {
	_, _, err := weburl.Typed(strings.ToValidUTF8(cell, "x"))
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
		if fits && !found && name != "" && !strings.Contains(name, "/") && (t.column > 0 || len(t.urlColumns) > 1 || !data[0].endsAsURL()) {
			header, found = r, true
		}
	}
	return header, found
}

var (
	numberCell = regexp.MustCompile(`^-?[\d.,]+%?$`)
	nameCell   = regexp.MustCompile(`^[\p{Lu}\x{FFFD}][\pL\x{FFFD}]*\d*$`) // U+FFFD matches a byte that is not UTF-8
)

// showsColumns reports whether rows without a header have something that no list of URLs has.
func showsColumns(data []row, t *layout) bool {
	all := func(holds func(row) bool) bool {
		return !slices.ContainsFunc(data, func(r row) bool { return !holds(r) })
	}
	switch {
	case t.width < 2:
		return false
	case t.delimiter == "\t", t.column > 0, all(func(r row) bool { return row{cells: r.cells[1:]}.isBlank() }):
		return true
	case !all(func(r row) bool { return len(r.cells) > 1 }):
		return false
	}
	return !all(func(r row) bool { return r.mayBeOneURL(t.delimiter) }) ||
		all(func(r row) bool { return r.hasLater(isFullURL) && !strings.Contains(r.cells[0], "?") }) ||
		all(func(r row) bool {
			unlikeURL := t.delimiter == ";" || r.hasLater(nameCell.MatchString) // URLs often have numbers after commas
			return len(r.cells) == t.width && r.hasLater(numberCell.MatchString) && unlikeURL && !r.continuesURL()
		})
}

func (r row) hasLater(is func(cell string) bool) bool { return slices.ContainsFunc(r.cells[1:], is) }

// mayBeOneURL allows spaces and empty cells only in the name of a file.
func (r row) mayBeOneURL(delimiter string) bool {
	parted := r.hasLater(func(cell string) bool { return cell == "" || strings.Contains(cell, " ") }) && !r.endsAsURL()
	return !r.quoted && !parted && !strings.HasSuffix(r.cell(0), "/") && isURL(strings.Join(r.cells, delimiter))
}

var (
	urlPart = regexp.MustCompile(`[?=&]|^[_+%]`)
	urlEnd  = regexp.MustCompile(`(/|\.(html?|php|aspx?|pdf|jpe?g|png|gif|webp))$`)
)

func (r row) endsAsURL() bool { return urlEnd.MatchString(r.cell(len(r.cells) - 1)) }

func (r row) continuesURL() bool { return r.endsAsURL() || r.hasLater(urlPart.MatchString) }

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
