package trap

import (
	"encoding/binary"
	"hash/fnv"

	"pipecrawl/internal/base/record"
)

// Held links and what pages have shown are in the set itself, so that they are committed
// and replayed with it. Their keys begin with bytes that UTF-8 does not have, and so come
// after all URLs:
//
//	0xfb shape sum of a URL      → nothing: the endless pattern that the shape leads has linked there
//	0xfc sum of a URL            → for a noted page: 1 if it is alike and 2 if a copy, then the shapes that it led to
//	0xfd core [exact]            → nothing: a page had that text
//	0xfe URL                     → entry
//	0xff shape batch depth URL   → nothing: each shape's queue, first in, first out
//
// Nothing is ever taken out. A held link whose URL is in the set has been
// released, and each shape remembers how far its queue has been served; so a
// batch costs the same however many links are held.
const (
	linkedPrefix = 0xfb
	notedPrefix  = 0xfc
	textPrefix   = 0xfd
	heldPrefix   = 0xfe
	queuePrefix  = 0xff

	queueNameSize = 1 + 2
	queueHeadSize = queueNameSize + 4 + 4
)

// IsURL reports whether a key of the set is a URL that has been seen.
func IsURL(key []byte) bool { return len(key) > 0 && key[0] < linkedPrefix }

// An entry is a link and what the gate knows of it. It is written as the link,
// the shapes of its URL and of its page in 2 bytes each, and the flags in one.
// Once it is held, shape is that in whose queue it waits.
type entry struct {
	link            record.Packed
	shape, supplier int
	flags           byte
}

const (
	flagHeld    = 1 << iota // by an earlier batch
	flagCounted             // against the budget
	flagView                // it adds a query to a known URL
	flagExempt
	flagNew // held by this batch

	entrySize = 2 + 2 + 1
)

func (e entry) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(append(b, e.link...), uint16(e.shape))
	return append(binary.BigEndian.AppendUint16(b, uint16(e.supplier)), e.flags)
}

func readEntry(value []byte) entry {
	link, rest := value[:len(value)-entrySize], value[len(value)-entrySize:]
	return entry{link, int(binary.BigEndian.Uint16(rest)), int(binary.BigEndian.Uint16(rest[2:])), rest[4]}
}

func (g *Gate) heldKey(url []byte) []byte {
	g.key = append(append(g.key[:0], heldPrefix), url...)
	return g.key
}

func (g *Gate) heldEntry(url []byte) (entry, bool, error) {
	value, found, err := g.held.Get(g.heldKey(url))
	if !found {
		return entry{}, false, err
	}
	return readEntry(value), true, nil
}

func queueName(b []byte, shape int) []byte {
	return binary.BigEndian.AppendUint16(append(b, queuePrefix), uint16(shape))
}

func (g *Gate) queueKey(url []byte, e entry) []byte {
	depth, _, _ := e.link.Unpack()
	key := binary.BigEndian.AppendUint32(queueName(g.key[:0], e.shape), uint32(g.Batches))
	g.key = append(binary.BigEndian.AppendUint32(key, uint32(depth)), url...)
	return g.key
}

func sumOf(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text))
	return h.Sum64()
}

func appendSum(key []byte, text string) []byte {
	return binary.BigEndian.AppendUint64(key, sumOf(text))
}

func notedKey(urlSum uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{notedPrefix}, urlSum)
}
