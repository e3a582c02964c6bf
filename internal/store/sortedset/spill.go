package sortedset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"pipecrawl/internal/store/durable"
)

const (
	spillBlockSize    = 32 << 10
	spillReaderMemory = 4 * spillBlockSize // a block, plain and packed, and the collector's slack
	lengthSize        = 4
)

// A spillFile holds sorted parts one after another, so that any number of them
// cost one descriptor. A part is a series of blocks, each a length and s2 data.
type spillFile struct {
	dir    string
	file   *os.File
	size   int64
	parts  []extent
	block  blockWriter
	packed []byte
}

type extent struct{ start, end int64 }

// add writes the entries of c as a new part.
func (f *spillFile) add(c Cursor) (err error) {
	if f.file == nil {
		if f.file, err = durable.Scratch(f.dir); err != nil {
			return fmt.Errorf("no temporary file for sorting: %w", err)
		}
	}
	start := f.size
	for err == nil && c.Next() {
		f.block.add(c.Key(), c.Value())
		if len(f.block.data) >= spillBlockSize {
			err = f.flush()
		}
	}
	err = errors.Join(err, c.Err(), f.flush())
	f.parts = append(f.parts, extent{start, f.size})
	return err
}

func (f *spillFile) flush() error {
	if len(f.block.data) == 0 {
		return nil
	}
	f.packed = slices.Grow(f.packed[:0], lengthSize+s2.MaxEncodedLen(len(f.block.data)))
	//lint:ignore SA1019 its successor is another module, and these bytes never outlive the process
	size := len(s2.Encode(f.packed[lengthSize:cap(f.packed)], f.block.data))
	f.block.data = f.block.data[:0]
	n, err := f.file.Write(binary.LittleEndian.AppendUint32(f.packed, uint32(size))[:lengthSize+size])
	f.size += int64(n)
	return err
}

// reduce merges parts until they are few enough to be read side by side.
func (f *spillFile) reduce(most int) error {
	for len(f.parts) > most {
		next := spillFile{dir: f.dir}
		for group := range slices.Chunk(f.parts, most) {
			if err := next.add(f.merged(group)); err != nil {
				return errors.Join(err, next.close())
			}
		}
		err := f.close()
		*f = next
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *spillFile) merged(parts []extent) Cursor {
	cursors := make([]Cursor, len(parts))
	for i, part := range parts {
		cursors[i] = &spillCursor{file: f.file, left: part}
	}
	return Merge(cursors...)
}

func (f *spillFile) close() error {
	file := f.file
	f.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

type spillCursor struct {
	blockReader
	file          *os.File
	left          extent
	packed, plain []byte
}

func (c *spillCursor) Next() bool {
	for !c.blockReader.Next() {
		if c.err != nil || c.left.start == c.left.end {
			return false
		}
		if err := c.load(); err != nil {
			c.err = fmt.Errorf("reading back a sort's temporary file: %w", err)
		}
	}
	return true
}

func (c *spillCursor) load() (err error) {
	if err := c.read(lengthSize); err != nil {
		return err
	}
	if err := c.read(int(binary.LittleEndian.Uint32(c.packed))); err != nil {
		return err
	}
	c.plain, err = s2.Decode(c.plain[:cap(c.plain)], c.packed)
	c.data = c.plain
	return err
}

func (c *spillCursor) read(size int) error {
	c.packed = slices.Grow(c.packed[:0], size)[:size]
	n, err := c.file.ReadAt(c.packed, c.left.start)
	c.left.start += int64(n)
	return err
}
