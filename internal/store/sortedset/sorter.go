// Package sortedset owns sorted data that is larger than memory: the external
// sort, and the immutable runs that sets on disk are made of.
//
// Everything here is a sequence of entries, each a key and a value, in byte
// order of the key and then of the value.
package sortedset

import "errors"

const (
	leastMemory = 4 << 10
	mostMemory  = 2 << 30 // a buffer is addressed with 32 bits
)

// A Sorter sorts any number of entries in bounded memory, and keeps duplicates.
// What does not fit goes to a compressed temporary file that has no name. It
// holds two descriptors at most. First Add everything, then read, then Close.
type Sorter struct {
	memory  int
	filling *buffer
	spare   *buffer    // is sorted and spilled while the other one fills
	spilled chan error // set while that is under way
	spills  *spillFile
	sealed  bool
	err     error
}

// NewSorter returns a Sorter that uses at most about memory bytes, and takes
// them only as it needs them. An empty tempDir is the system's.
func NewSorter(memory int64, tempDir string) *Sorter {
	m := int(min(max(memory, leastMemory), mostMemory))
	return &Sorter{memory: m, filling: &buffer{size: m / 2}, spare: &buffer{size: m / 2}, spills: &spillFile{dir: tempDir}}
}

// Add copies an entry in.
func (s *Sorter) Add(key, value []byte) error {
	if s.sealed {
		return errors.New("sortedset: Add after reading")
	}
	if s.err == nil && !s.filling.fits(key, value) {
		s.err = s.makeRoom(len(key) + len(value))
	}
	if s.err == nil {
		s.filling.add(key, value)
	}
	return s.err
}

func (s *Sorter) makeRoom(size int) error {
	if len(s.filling.slots) > 0 {
		if err := s.wait(); err != nil {
			return err
		}
		full, spilled := s.filling, make(chan error, 1)
		s.filling, s.spare, s.spilled = s.spare, full, spilled
		go func() { spilled <- s.spill(full) }()
	}
	return s.filling.reserve(size)
}

func (s *Sorter) spill(b *buffer) error {
	b.sort()
	defer b.reset()
	return s.spills.add(b.cursor())
}

func (s *Sorter) wait() error {
	spilled := s.spilled
	s.spilled = nil
	if spilled == nil {
		return nil
	}
	return <-spilled
}

// Cursor ends the adding and returns the entries in order. Each call starts
// from the first entry again. A failure shows in the cursor's Err.
func (s *Sorter) Cursor() Cursor {
	if !s.sealed && s.err == nil {
		s.err = s.seal()
	}
	s.sealed = true
	switch {
	case s.err != nil:
		return failed{s.err}
	case len(s.spills.parts) == 0:
		return s.filling.cursor()
	}
	return readAhead(s.spills.merged(s.spills.parts))
}

// seal sorts what is in memory. If anything was spilled the rest follows it,
// which frees the memory for whoever reads the result.
func (s *Sorter) seal() error {
	s.filling.sort()
	if s.spilled == nil {
		return nil
	}
	if err := s.wait(); err != nil {
		return err
	}
	if err := errors.Join(s.spills.add(s.filling.cursor()), s.filling.free(), s.spare.free()); err != nil {
		return err
	}
	return s.spills.reduce(max(s.memory/spillReaderMemory, 4))
}

// Each ends the adding and calls visit for each entry in order. The slices are
// valid during that call only.
func (s *Sorter) Each(visit func(key, value []byte) error) error { return Each(s.Cursor(), visit) }

// Close gives back the memory and the disk space. Keys and values that a
// cursor returned must not be touched after it.
func (s *Sorter) Close() error {
	_ = s.wait() // nobody will read what it wrote
	s.sealed, s.err = true, errors.New("sortedset: the sorter is closed")
	return errors.Join(s.filling.free(), s.spare.free(), s.spills.close())
}
