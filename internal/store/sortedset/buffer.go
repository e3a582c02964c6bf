package sortedset

import (
	"encoding/binary"
	"fmt"
	"syscall"
	"unsafe"
)

// A buffer holds entries for sorting: their bytes grow from its front, their
// slots from its back.
//
// Its memory is mapped, not allocated. The collector lets a heap grow to twice
// what is live, which would double the limit that the user gave; and mapped
// pages cost nothing until they are touched.
type buffer struct {
	size   int
	memory []byte
	used   int
	slots  []slot
}

// A slot stands for one entry: the key, the value's length in four bytes, the value.
type slot struct {
	word      uint64 // the part of the key that the sort is looking at
	at, width uint32 // of the key
}

const (
	slotSize = int(unsafe.Sizeof(slot{}))
	overhead = slotSize + 4
)

func (b *buffer) fits(key, value []byte) bool {
	return b.used+len(b.slots)*slotSize+len(key)+len(value)+overhead <= len(b.memory)
}

// reserve readies an empty buffer for an entry of that size, however large.
func (b *buffer) reserve(size int) error {
	want := (max(b.size, size+overhead) + slotSize - 1) / slotSize * slotSize
	if want == len(b.memory) {
		return nil
	}
	if err := b.free(); err != nil {
		return err
	}
	memory, err := syscall.Mmap(-1, 0, want, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return fmt.Errorf("no memory for sorting: %w", err)
	}
	b.memory = memory
	return nil
}

func (b *buffer) add(key, value []byte) {
	n := len(b.slots) + 1
	b.slots = unsafe.Slice((*slot)(unsafe.Pointer(&b.memory[len(b.memory)-n*slotSize])), n)
	b.slots[0] = slot{at: uint32(b.used), width: uint32(len(key))}
	b.used += copy(b.memory[b.used:], key)
	binary.LittleEndian.PutUint32(b.memory[b.used:], uint32(len(value)))
	b.used += 4 + copy(b.memory[b.used+4:], value)
}

func (b *buffer) key(s slot) []byte { return b.memory[s.at : s.at+s.width : s.at+s.width] }

func (b *buffer) value(s slot) []byte {
	rest := b.memory[s.at+s.width:]
	end := 4 + binary.LittleEndian.Uint32(rest)
	return rest[4:end:end]
}

func (b *buffer) reset() { b.used, b.slots = 0, nil }

func (b *buffer) free() error {
	memory := b.memory
	b.reset()
	b.memory = nil
	if memory == nil {
		return nil
	}
	return syscall.Munmap(memory)
}

func (b *buffer) cursor() Cursor { return &bufferCursor{buffer: b, at: -1} }

type bufferCursor struct {
	*buffer
	at      int
	touched byte
}

// Next touches entries a group at a time: they lie all over the buffer, and
// fetching them side by side is several times faster than one by one.
func (c *bufferCursor) Next() bool {
	const group = 32
	c.at++
	if c.at%group == 0 && c.at < len(c.slots) {
		for _, s := range c.slots[c.at:min(c.at+group, len(c.slots))] {
			c.touched += c.memory[s.at] + c.memory[s.at+s.width+3]
		}
	}
	return c.at < len(c.slots)
}

func (c *bufferCursor) Key() []byte   { return c.key(c.slots[c.at]) }
func (c *bufferCursor) Value() []byte { return c.value(c.slots[c.at]) }
func (c *bufferCursor) Err() error    { return nil }
