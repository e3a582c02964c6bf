package record

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// A Reader reads records and bare URLs from files, plain or compressed, one after another.
type Reader struct {
	// Warn, if set, is told of a list that is read as URLs but may be a table.
	Warn func(format string, args ...any)

	tables bool
	files  []string
	stdin  io.Reader
	skip   func(error)
	source *source
}

// Open reads the files named, else stdin, for which "-" also stands. A
// malformed line goes to skip, with its file and number; if skip is nil, the
// input is a crawl's, and such a line is damage. Of a table, the column of URLs is read.
func Open(files []string, stdin io.Reader, skip func(error)) *Reader {
	if len(files) == 0 {
		files = []string{"-"}
	}
	return &Reader{tables: true, files: files, stdin: stdin, skip: skip}
}

// OpenFiles reads files that a tool wrote, where a malformed line means damage.
func OpenFiles(files ...string) *Reader { return &Reader{files: files} }

// FromFiles reports whether all the input to come is in regular files.
func (r *Reader) FromFiles() bool {
	return !slices.ContainsFunc(r.files, func(name string) bool {
		info, err := os.Stat(name)
		if stdin, ok := r.stdin.(*os.File); ok && name == "-" {
			info, err = stdin.Stat()
		}
		return err != nil || !info.Mode().IsRegular()
	})
}

// Close lets go of the file that is being read.
func (r *Reader) Close() {
	if r.source != nil {
		r.source.close()
		r.source = nil
	}
}

// Each calls visit for every record. The record is reused between calls: its
// strings may be kept, its Body may not.
func (r *Reader) Each(visit func(*Record) error) error {
	defer r.Close()
	var rec Record
	for {
		err := r.Next(&rec)
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = visit(&rec)
		}
		if err != nil {
			return err
		}
	}
}

// Next reads the next record into rec, reusing the memory of its Body. At the
// end it returns io.EOF.
func (r *Reader) Next(rec *Record) error {
	for {
		line, err := r.Line()
		if err != nil {
			return err
		}
		if err = line.Parse(rec); err == nil {
			return nil
		}
		if err = r.Malformed(line, err); err != nil {
			return err
		}
	}
}

// Line returns the next line unparsed, for callers that parse on several cores
// or only some lines. Its Text is valid until the next call.
func (r *Reader) Line() (Line, error) {
	for {
		if r.source == nil {
			if err := r.openNext(); err != nil {
				return Line{}, err
			}
			if r.tables && r.source.typed {
				if err := r.source.findTable(r.Warn); err != nil {
					return Line{}, err
				}
			}
		}
		line, err := r.source.next()
		switch {
		case err == nil:
			return line, nil
		case err == io.EOF:
			r.Close()
		case errors.As(err, new(lineError)):
			if err := r.Malformed(line, err); err != nil {
				return Line{}, err
			}
		default:
			return Line{}, fmt.Errorf("%s: %w", line.File, err)
		}
	}
}

// Malformed reports a line that cannot be used. It returns nil if the reader goes on past such lines.
func (r *Reader) Malformed(line Line, cause error) error {
	if r.skip == nil {
		return fmt.Errorf("%s:%d is damaged (%w); restore the file, or crawl again with --fresh", line.File, line.Number, cause)
	}
	r.skip(fmt.Errorf("%s:%d: %w; line skipped", line.File, line.Number, cause))
	return nil
}

func (r *Reader) openNext() (err error) {
	if len(r.files) == 0 {
		return io.EOF
	}
	name := r.files[0]
	r.files = r.files[1:]
	if name == "-" && r.stdin != nil {
		r.source, err = openSource("stdin", r.stdin)
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	if r.source, err = openSource(name, f); err != nil {
		return errors.Join(err, f.Close())
	}
	r.source.closers = append(r.source.closers, f)
	return nil
}

// Parse sets rec from a JSON object or a bare URL, and puts the URL in
// canonical form. A JSON record whose URL has no such form keeps it as written:
// fetch answers that with a record.
func (l Line) Parse(rec *Record) (err error) {
	if l.Text[0] != '{' {
		*rec = Record{Body: rec.Body[:0]}
		rec.URL, rec.User, err = weburl.TypedPage(string(l.Text))
		return err
	}
	if err := rec.Decode(l.Text); err != nil {
		return err
	}
	if rec.Depth < 0 {
		return errors.New(`"depth" is negative`)
	}
	if rec.Skip == SkipInvalid || rec.Skip == SkipFragment {
		return nil
	}
	if url, user, err := weburl.TypedPage(rec.URL); err == nil {
		rec.URL, rec.User = url, user
	}
	if media, _, found := strings.Cut(rec.Type, ";"); found { // another program's whole Content-Type
		rec.Type = strings.ToLower(strings.TrimSpace(media))
	}
	return nil
}
