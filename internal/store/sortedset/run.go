package sortedset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A run is an immutable series of entries with distinct keys:
//
//	frame...  each holds one block of entries (see block.go)
//	frame     the index: a block with an entry for each of those frames. The key
//	          parts that frame from the one before it; the value is its size, a uvarint
//	offset    of the index, in 8 bytes
//
// A frame is a byte that says whether the block is plain or zstd, the block,
// and the CRC-32 of both in 4 bytes. Numbers are little-endian. Finding a key
// costs the index, which is read once, and one frame.

const (
	runBlockSize = 16 << 10
	checksumSize = 4
	offsetSize   = 8

	framePlain = 0
	frameZstd  = 1
)

var errChecksum = errors.New("a checksum is wrong")

var decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
})

// A run is the description of one in a manifest, and the means to read it.
type run struct {
	Name   string `json:"name,omitempty"`
	Size   int64  `json:"size"`
	Inline []byte `json:"inline,omitempty"` // the whole of a run too small to be worth a file

	path    string // for messages
	data    io.ReaderAt
	firsts  [][]byte // no key in frame i is less than firsts[i]
	offsets []int64  // of each frame, and of the index
}

func (r *run) damaged(cause error) error { return damaged(r.path, cause) }

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w); restore it from a copy, or start anew", path, cause)
}

func (r *run) loadIndex() error {
	if r.offsets != nil {
		return nil
	}
	var footer [offsetSize]byte
	if _, err := r.data.ReadAt(footer[:], r.Size-offsetSize); err != nil {
		return err
	}
	start := int64(binary.LittleEndian.Uint64(footer[:]))
	block, err := new(frameReader).read(r, start, r.Size-offsetSize)
	if err != nil {
		return err
	}
	index, offsets := blockReader{data: block}, []int64{0}
	for index.Next() {
		size, _ := binary.Uvarint(index.value)
		r.firsts = append(r.firsts, bytes.Clone(index.key))
		offsets = append(offsets, offsets[len(offsets)-1]+int64(size))
	}
	if index.err != nil || offsets[len(offsets)-1] != start {
		return errors.New("the index does not fit the blocks")
	}
	r.offsets = offsets
	return nil
}

type frameReader struct{ frame, plain []byte }

// read returns the block of the frame between two offsets.
func (f *frameReader) read(r *run, start, end int64) ([]byte, error) {
	if start < 0 || end > r.Size || end-start <= checksumSize {
		return nil, errors.New("an offset is out of range")
	}
	f.frame = slices.Grow(f.frame[:0], int(end-start))[:end-start]
	if _, err := r.data.ReadAt(f.frame, start); err != nil {
		return nil, err
	}
	body := f.frame[:len(f.frame)-checksumSize]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(f.frame[len(body):]) {
		return nil, errChecksum
	}
	if body[0] == framePlain {
		return body[1:], nil
	}
	d, err := decoder()
	if err == nil {
		f.plain, err = d.DecodeAll(body[1:], slices.Grow(f.plain[:0], runBlockSize+runBlockSize/8))
	}
	return f.plain, err
}

// A runCursor walks a run, and can jump.
type runCursor struct {
	blockReader
	run     *run
	frames  frameReader
	block   []byte // the whole of the frame in hand
	next    int    // the frame after the one in hand
	pending bool   // seek stopped at an entry, which Next has yet to return
}

func (c *runCursor) ready() bool {
	if c.err == nil {
		c.err = c.run.loadIndex()
	}
	return c.err == nil
}

func (c *runCursor) load(frame int) {
	if c.next != frame+1 {
		c.block, c.err = c.frames.read(c.run, c.run.offsets[frame], c.run.offsets[frame+1])
	}
	c.data, c.next, c.pending = c.block, frame+1, false
}

func (c *runCursor) Next() bool {
	if c.pending {
		c.pending = false
		return true
	}
	for !c.blockReader.Next() {
		if !c.ready() || c.next == len(c.run.firsts) {
			return false
		}
		c.load(c.next)
	}
	return true
}

// seek goes to the first entry that is not less than key, and reports whether
// it has that key. Onward says that no key sought before was greater.
func (c *runCursor) seek(key []byte, onward bool) bool {
	if !c.ready() || len(c.run.firsts) == 0 {
		return false
	}
	firsts := c.run.firsts
	if !onward || c.next == 0 || c.next < len(firsts) && bytes.Compare(firsts[c.next], key) <= 0 {
		c.load(sort.Search(len(firsts)-1, func(i int) bool { return bytes.Compare(firsts[i+1], key) > 0 }))
	}
	for c.pending || c.blockReader.Next() {
		order := bytes.Compare(c.key, key)
		c.pending = order >= 0
		if c.pending {
			return order == 0
		}
	}
	return false
}

func (c *runCursor) Err() error {
	if c.err != nil {
		return c.run.damaged(c.err)
	}
	return nil
}
