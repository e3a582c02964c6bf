package fetch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"pipecrawl/internal/store/durable"
)

// A scratch is a file without a name, made when it is first written to.
type scratch struct {
	dir  string
	once sync.Once
	file *os.File
	err  error
	end  int64 // of the queues' blocks
}

func (s *scratch) writeAt(b []byte, offset int64) error {
	s.once.Do(func() { s.file, s.err = durable.Scratch(s.dir) })
	if s.err != nil {
		return s.err
	}
	_, err := s.file.WriteAt(b, offset)
	return err
}

func (s *scratch) close() {
	s.once.Do(func() { s.err = errors.New("fetch has ended") })
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
}

const (
	blockSize = 4 << 10
	linkSize  = 8
)

// A queue holds lines, first in, first out, in two blocks of memory however
// many there are. What lies between them is a chain of blocks in a scratch
// file that all queues share. Each ends in the offset set aside for the next.
type queue struct {
	head, tail  []byte
	blocks      int
	first, next int64
	started     bool
}

func (q *queue) empty() bool { return len(q.head) == 0 && q.blocks == 0 && len(q.tail) == 0 }

// push takes a line with its newline.
func (q *queue) push(spool *scratch, line []byte) error {
	for q.tail = append(q.tail, line...); len(q.tail) >= blockSize; {
		if !q.started {
			q.first, q.next, q.started = spool.end, spool.end, true
			spool.end += blockSize + linkSize
		}
		var block [blockSize + linkSize]byte
		copy(block[:blockSize], q.tail)
		binary.LittleEndian.PutUint64(block[blockSize:], uint64(spool.end))
		if err := spool.writeAt(block[:], q.next); err != nil {
			*q = queue{} // a line may be cut; the run fails anyway
			return err
		}
		q.next, spool.end = spool.end, spool.end+blockSize+linkSize
		q.blocks++
		q.tail = q.tail[:copy(q.tail, q.tail[blockSize:])]
	}
	return nil
}

// pop returns the first line of a queue that is not empty, without its newline.
func (q *queue) pop(spool *scratch) ([]byte, error) {
	for searched := 0; ; {
		if i := bytes.IndexByte(q.head[searched:], '\n'); i >= 0 {
			line := q.head[:searched+i]
			q.head = q.head[searched+i+1:]
			return line, nil
		}
		searched = len(q.head)
		if q.blocks == 0 {
			q.head, q.tail = append(q.head, q.tail...), q.tail[:0]
			continue
		}
		var block [blockSize + linkSize]byte
		if _, err := spool.file.ReadAt(block[:], q.first); err != nil {
			*q = queue{}
			return nil, err
		}
		q.head = append(q.head, block[:blockSize]...)
		q.first, q.blocks = int64(binary.LittleEndian.Uint64(block[blockSize:])), q.blocks-1
	}
}
