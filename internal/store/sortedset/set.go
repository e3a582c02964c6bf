package sortedset

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Set is a directory of runs, as it was when it was opened. Each key in it
// has one value: the least that was ever added. The zero Set is empty.
type Set struct {
	layer
	files []*os.File
}

// Open reads a set, and neither waits for its writer nor disturbs it. A
// directory that is absent is an empty set. If replay names the newest batch,
// that batch is left out.
func Open(dir, replay string) (*Set, error) {
	for files := -1; ; {
		m, err := readManifest(dir)
		if m == nil {
			return new(Set), err
		}
		s, err := openLayer(dir, m.before(replay))
		if !errors.Is(err, fs.ErrNotExist) || m.Files == files {
			return s, err
		}
		files = m.Files // a writer may have merged the run away
	}
}

// before returns what a batch of that name is added to.
func (m *manifest) before(batch string) layer {
	if batch != "" && batch == m.Batch {
		return m.Earlier
	}
	return layer{Runs: slices.Concat(m.Earlier.Runs, m.Newest.Runs), Note: m.Newest.Note}
}

func openLayer(dir string, l layer) (*Set, error) {
	s := &Set{layer: l}
	for _, r := range s.Runs {
		if err := s.openRun(dir, r); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Set) openRun(dir string, r *run) error {
	if r.Name == "" {
		r.path, r.data = filepath.Join(dir, manifestFile), bytes.NewReader(r.Inline)
		return nil
	}
	r.path = filepath.Join(dir, r.Name)
	f, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing (%w); restore it from a copy, or start anew", r.path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	r.data, s.files = f, append(s.files, f)
	info, err := f.Stat()
	if err == nil && info.Size() != r.Size {
		return r.damaged(fmt.Errorf("it has %d bytes, not %d", info.Size(), r.Size))
	}
	return err
}

// Close lets go of the set's files.
func (s *Set) Close() {
	for _, f := range s.files {
		_ = f.Close() // only read from
	}
	s.files = nil
}

// From returns the entries whose keys are not less than start.
func (s *Set) From(start []byte) Cursor {
	cursors := make([]Cursor, len(s.Runs))
	for i, r := range s.Runs {
		c := &runCursor{run: r}
		c.seek(start, false)
		cursors[i] = c
	}
	return Distinct(Merge(cursors...))
}

// A Finder looks keys up. In ascending order, no block is read twice.
type Finder struct {
	cursors []runCursor
	last    []byte
}

// Finder returns a Finder with a position of its own.
func (s *Set) Finder() *Finder {
	f := &Finder{cursors: make([]runCursor, len(s.Runs))}
	for i, r := range s.Runs {
		f.cursors[i].run = r
	}
	return f
}

// Get returns a key's value, which is valid until the next call.
func (f *Finder) Get(key []byte) (value []byte, found bool, err error) {
	if len(f.cursors) == 0 {
		return nil, false, nil
	}
	onward := bytes.Compare(f.last, key) <= 0
	f.last = append(f.last[:0], key...)
	for i := range f.cursors {
		c := &f.cursors[i]
		if c.seek(key, onward) && (!found || bytes.Compare(c.value, value) < 0) {
			value, found = c.value, true
		} else if c.err != nil {
			return nil, false, c.Err()
		}
	}
	return value, found, nil
}

// Has reports whether the set holds key.
func (f *Finder) Has(key []byte) (bool, error) {
	_, found, err := f.Get(key)
	return found, err
}
