package warc

import (
	"bytes"
	"io"
	"os"

	"pipecrawl/internal/store/durable"
)

const spoolMemory = 256 << 10

// A Spool holds bytes until their record can be written: the first in memory, the rest in a file without a name.
type Spool struct {
	dir  string
	head []byte
	rest *os.File
	size int64
	err  error
}

// Write goes on failing once it has failed.
func (s *Spool) Write(p []byte) (int, error) {
	if s.err == nil && s.rest == nil && len(s.head)+len(p) > spoolMemory {
		s.rest, s.err = durable.Scratch(s.dir)
	}
	switch {
	case s.err != nil:
	case s.rest == nil:
		s.head = append(s.head, p...)
	default:
		_, s.err = s.rest.Write(p)
	}
	if s.err != nil {
		return 0, s.err
	}
	s.size += int64(len(p))
	return len(p), nil
}

func (s *Spool) reader() io.Reader {
	if s.rest == nil {
		return bytes.NewReader(s.head)
	}
	return io.MultiReader(bytes.NewReader(s.head), io.NewSectionReader(s.rest, 0, s.size-int64(len(s.head))))
}

func (s *Spool) discard() {
	if s.rest != nil {
		_ = s.rest.Close() // it has no name
	}
}
