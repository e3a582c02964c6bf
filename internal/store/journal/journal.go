// Package journal owns a level's two growing files, pages and links, and what
// counts as recorded in them after a crash.
//
// A page is whole when its line is complete and the links file holds as many
// further complete lines as the page's "links" field says. The journal is the
// longest run of whole pages from the start; what follows is cut off.
//
// The writer puts a page's links before the page, so a kill leaves at most
// some links too many. It syncs at least once a second, links first. A power cut can
// still keep a page and lose its links, or leave zeros in either file, and
// the count is what catches that.
package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"pipecrawl/internal/base/record"
)

// An Extent is the whole part of a journal.
type Extent struct {
	Count        int   // pages
	Pages, Links int64 // bytes of each file
	Unlinked     bool  // a complete page record follows, but its links are lost
}

// Walk calls visit, if not nil, for each whole page, and measures them. With
// links empty it looks at the pages alone. A missing file is an empty one.
func Walk(pages, links string, visit func(*record.Record) error) (Extent, error) {
	var whole Extent
	pageLines, err := openLines(pages)
	if err != nil {
		return whole, err
	}
	defer pageLines.close()
	linkLines, err := openLines(links)
	if err != nil {
		return whole, err
	}
	defer linkLines.close()

	var page record.Record
	for pageLines.next() && page.Decode(bytes.TrimSpace(pageLines.line)) == nil {
		whole.Unlinked = links != "" && !linkLines.pass(page.Links)
		if whole.Unlinked {
			break
		}
		if visit != nil {
			if err := visit(&page); err != nil {
				return whole, err
			}
		}
		whole = Extent{Count: whole.Count + 1, Pages: pageLines.offset, Links: linkLines.offset}
	}
	return whole, errors.Join(pageLines.err, linkLines.err)
}

// Repair cuts both files back to the last whole page. Links may be empty.
func Repair(pages, links string) (Extent, error) {
	if special(pages) || special(links) {
		return Extent{}, nil // one file cannot be held against the other
	}
	whole, err := Walk(pages, links, nil)
	if err == nil {
		err = Cut(pages, whole.Pages)
	}
	if err == nil && links != "" {
		err = Cut(links, whole.Links)
	}
	return whole, err
}

// Cut shortens a file to size, if it exists and is longer.
func Cut(path string, size int64) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() <= size {
		return nil
	}
	return os.Truncate(path, size)
}

// lines reads the complete lines at the start of a file.
type lines struct {
	file   *os.File
	text   *bufio.Reader
	line   []byte
	offset int64
	err    error
}

// special is true of devices and pipes, which hold no earlier records and may block a reader.
func special(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

func openLines(path string) (*lines, error) {
	if special(path) {
		return &lines{}, nil
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &lines{}, nil
	} else if err != nil {
		return nil, err
	}
	l := &lines{file: f, text: bufio.NewReaderSize(f, 64<<10)}
	if start, _ := l.text.Peek(l.text.Size()); foreign(start) {
		l.close()
		return nil, fmt.Errorf("%s does not hold plain records and is left as it is; name another file", path)
	}
	return l, nil
}

// foreign reports whether a file starts as no journal does, however it was torn.
func foreign(start []byte) bool {
	first, _, complete := bytes.Cut(start, []byte("\n"))
	if len(start) == 0 || start[0] == 0 {
		return false
	}
	return start[0] != '{' || complete && bytes.IndexByte(first, 0) < 0 && new(record.Record).Decode(first) != nil
}

func (l *lines) close() {
	if l.file != nil {
		_ = l.file.Close() // only read from
	}
}

func (l *lines) next() bool {
	l.line = l.line[:0]
	for l.file != nil {
		piece, err := l.text.ReadSlice('\n')
		if bytes.IndexByte(piece, 0) >= 0 {
			return false
		}
		l.line = append(l.line, piece...)
		switch err {
		case nil:
			l.offset += int64(len(l.line))
			return true
		case bufio.ErrBufferFull:
		case io.EOF:
			return false
		default:
			l.err = err
			return false
		}
	}
	return false
}

func (l *lines) pass(n int) bool {
	for range n {
		if !l.next() {
			return false
		}
	}
	return true
}
