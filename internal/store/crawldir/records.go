package crawldir

import (
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// EachRecord calls visit for every record in the named file of every level. The
// crawl wrote the URLs, so they are not put in canonical form again.
func (s *Snapshot) EachRecord(name string, visit func(level int, r *record.Record) error) error {
	return s.eachLine(name, (*record.Reader).Line, visit)
}

// EachRecordWith is EachRecord for only those whose line holds a text. If that is rare, it is much quicker.
func (s *Snapshot) EachRecordWith(name, text string, visit func(level int, r *record.Record) error) error {
	part := []byte(text)
	return s.eachLine(name, func(r *record.Reader) (record.Line, error) { return r.LineWith(part) }, visit)
}

func (s *Snapshot) eachLine(name string, next func(*record.Reader) (record.Line, error), visit func(int, *record.Record) error) error {
	var rec record.Record
	return s.Each(name, func(level int, r *record.Reader) error {
		for {
			line, err := next(r)
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			if err := rec.Decode(line.Text); err != nil {
				return r.Malformed(line, err)
			}
			if err := visit(level, &rec); err != nil {
				return err
			}
		}
	})
}

// BasePath returns the path below which the crawl stays, which ends in a slash.
func (s *Snapshot) BasePath() string {
	path := "/"
	if under := s.Settings.Under; len(under) > 0 && strings.HasPrefix(under[0], "/") {
		path = under[0]
	} else if s.Settings.Root != "" && len(s.Sites) > 0 {
		path = weburl.Target(s.Sites[0])
	}
	return strings.TrimSuffix(path, "/") + "/"
}

// TempDir returns the directory if temporary files can be made there, else "" for the
// system's, which comes second because it may be memory.
func (d Dir) TempDir() string {
	if unix.Access(string(d), unix.W_OK|unix.X_OK) != nil {
		return ""
	}
	return string(d)
}
