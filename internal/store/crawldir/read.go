package crawldir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/journal"
)

// A Snapshot reads a crawl as it stood at one moment. It needs no lock: the
// crawl may be running, killed or compressed, and only whole pages are seen.
type Snapshot struct {
	Dir
	Position
	Settings Settings
	current  journal.Extent
}

// Read opens the crawl directory at path for reading.
func Read(path string) (*Snapshot, error) {
	d, err := Open(path)
	if err != nil {
		return nil, err
	}
	for {
		s := &Snapshot{Dir: d}
		if s.Position, err = d.Position(); err != nil {
			return nil, err
		}
		if s.Settings, err = d.Settings(); err != nil {
			return nil, err
		}
		if err = d.CheckLevels(s.Position); err == nil && s.growing(s.Levels-1) {
			s.current, err = journal.Walk(d.Level(s.Levels-1, Pages), d.Level(s.Levels-1, Links), nil)
		}
		if !s.replaced() {
			return s, err
		}
	}
}

// replaced reports whether a new round has taken the place of the one that s reads.
func (s *Snapshot) replaced() bool {
	now, err := s.Dir.Position()
	return err == nil && !now.Started.Equal(s.Started)
}

// Expand replaces each crawl directory among paths by the named file of each of its levels.
func Expand(paths []string, name string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		s, err := Read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, os.DevNull) // no file at all would mean standard input
		for level := range s.Levels {
			if file := Stored(s.Level(level, name)); file != "" {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

func (s *Snapshot) growing(level int) bool { return level == s.Levels-1 && s.Outcome == "" }

// Each calls read with the named file of every level that has one, in order.
func (s *Snapshot) Each(name string, read func(level int, r *record.Reader) error) error {
	var err error
	for level := 0; level < s.Levels && err == nil; level++ {
		err = s.readLevel(level, name, func(r *record.Reader) error { return read(level, r) })
	}
	if s.replaced() {
		return fmt.Errorf("a new round has started in %s meanwhile; run the same command again", s.Dir)
	}
	return err
}

func (s *Snapshot) readLevel(level int, name string, read func(*record.Reader) error) error {
	path, limit := Stored(s.Level(level, name)), int64(-1)
	if s.growing(level) && path == s.Level(level, Pages) {
		limit = s.current.Pages
	} else if s.growing(level) && path == s.Level(level, Links) {
		limit = s.current.Links
	}
	err := readFile(path, limit, read)
	if gone := (*fs.PathError)(nil); errors.As(err, &gone) && gone.Op == "open" && gone.Path == path && Stored(path) == path+".zst" {
		return readFile(path+".zst", -1, read) // the crawl has just compressed it
	}
	return err
}

// Records calls visit for every record in the named file of every level.
func (s *Snapshot) Records(name string, visit func(*record.Record) error) error {
	return s.Each(name, func(_ int, r *record.Reader) error { return r.Each(visit) })
}

// Checked calls visit for each page record of the outbound check, a record per hop.
func (s *Snapshot) Checked(visit func(*record.Record) error) error {
	_, err := journal.Walk(s.Path(Outbound, Pages), "", visit)
	return err
}

// Listed calls visit for each entry of the site's own sitemaps, if they were read.
func (s *Snapshot) Listed(visit func(*record.Record) error) error {
	if !s.SitemapsRead {
		return nil
	}
	return s.records(SitemapEntries, visit)
}

// Unread calls visit with a page record for each of the site's sitemaps that could not be read.
func (s *Snapshot) Unread(visit func(*record.Record) error) error {
	if !s.SitemapsRead {
		return nil
	}
	return s.records(SitemapsUnread, visit)
}

// NotFound calls visit with each site's answer to a URL that cannot exist, if it was asked.
func (s *Snapshot) NotFound(visit func(*record.Record) error) error {
	_, err := journal.Walk(s.Path(NotFound), "", visit)
	return err
}

func (s *Snapshot) records(name string, visit func(*record.Record) error) error {
	return readFile(Stored(s.Path(name)), -1, func(r *record.Reader) error { return r.Each(visit) })
}

// readFile reads the first limit bytes of path, or all if limit is negative.
func readFile(path string, limit int64, read func(*record.Reader) error) error {
	if path == "" {
		return nil
	}
	r := record.OpenFiles(path)
	if limit >= 0 {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }() // only read from
		r = record.Open(nil, io.LimitReader(f, limit), nil)
	}
	defer r.Close()
	return read(r)
}
