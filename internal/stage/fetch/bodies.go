package fetch

import (
	"io"
	"math/bits"
	"slices"
	"sync"

	"pipecrawl/internal/base/record"
)

const (
	smallBody  = 32 << 10 // always fits in memory
	pooledBody = 1 << 20
	largeBody  = 4 << 20 // never does
	bodyMemory = 24 << 20
	// A record's line has room for this much body.
	mostBody = record.MaxLine - 4<<20
)

// bodies holds the bodies that are being read or wait to be written. Those
// that do not fit bodyMemory go to a scratch file, each to a region of its
// own, so none ever waits for the memory of another.
type bodies struct {
	limit int
	pools [bits.UintSize]sync.Pool // of buffers, by the logarithm of their size
	spill scratch

	mu      sync.Mutex
	used    int
	regions int64
	free    []int64
}

// A body is the start of a response, spilled, and its end in memory.
type body struct {
	buf     []byte
	lent    int // how much of bodyMemory buf takes
	region  int64
	spilled int
}

func newBodies(limit int64, dir string) *bodies {
	return &bodies{limit: int(min(limit, mostBody)), spill: scratch{dir: dir}}
}

func (s *bodies) close() { s.spill.close() }

func (b *body) size() int { return b.spilled + len(b.buf) }

// read takes r up to the limit, and reports whether there was more. Beside r's error it returns what came before.
func (s *bodies) read(r io.Reader, expected int64) (b *body, more bool, err error) {
	b = &body{buf: s.buffer(smallBody)}
	s.grow(b, int(min(expected, int64(s.limit)))+1)
	for err == nil && b.size() <= s.limit {
		if len(b.buf) == cap(b.buf) && !s.grow(b, 2*len(b.buf)) {
			if err := s.flush(b); err != nil {
				return b, false, err
			}
		}
		var n int
		n, err = r.Read(b.buf[len(b.buf):min(cap(b.buf), s.limit+1-b.spilled)])
		b.buf = b.buf[:len(b.buf)+n]
	}
	more = b.size() > s.limit
	if more {
		b.buf = b.buf[:len(b.buf)-1]
	}
	if more || err == io.EOF {
		err = nil
	}
	return b, more, err
}

func (s *bodies) grow(b *body, size int) bool {
	if size <= cap(b.buf) || size > largeBody {
		return false
	}
	size = 1 << bits.Len(uint(size-1))
	if !s.lend(b, size) {
		return false
	}
	old := b.buf
	b.buf = append(s.buffer(size), old...)
	s.recycle(old)
	return true
}

// buffer takes a power of two.
func (s *bodies) buffer(size int) []byte {
	if buf, ok := s.pools[bits.Len(uint(size))].Get().(*[]byte); ok {
		return (*buf)[:0]
	}
	return make([]byte, 0, size)
}

func (s *bodies) recycle(buf []byte) {
	if buf != nil && cap(buf) <= pooledBody {
		s.pools[bits.Len(uint(cap(buf)))].Put(&buf)
	}
}

func (s *bodies) lend(b *body, size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used-b.lent+size > bodyMemory {
		return false
	}
	s.used, b.lent = s.used-b.lent+size, size
	return true
}

func (s *bodies) flush(b *body) error {
	if b.spilled == 0 {
		b.region = s.region()
	}
	err := s.spill.writeAt(b.buf, b.region+int64(b.spilled))
	b.spilled, b.buf = b.size(), b.buf[:0]
	return err
}

func (s *bodies) region() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.free) - 1; last >= 0 {
		region := s.free[last]
		s.free = s.free[:last]
		return region
	}
	s.regions++
	return (s.regions - 1) * int64(s.limit)
}

// whole returns a body's bytes, in spare if they were spilled.
func (s *bodies) whole(b *body, spare *[]byte) ([]byte, error) {
	if b.spilled == 0 {
		return b.buf, nil
	}
	*spare = slices.Grow((*spare)[:0], b.size())[:b.spilled]
	_, err := s.spill.file.ReadAt(*spare, b.region)
	return append(*spare, b.buf...), err
}

// release takes a body back. Nil is none.
func (s *bodies) release(b *body) {
	if b == nil {
		return
	}
	s.mu.Lock()
	s.used -= b.lent
	if b.spilled > 0 {
		s.free = append(s.free, b.region)
	}
	s.mu.Unlock()
	s.recycle(b.buf)
	*b = body{}
}
