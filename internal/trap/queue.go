package trap

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"

	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

// Held links and the sums of texts lie in the set itself, so that they are committed
// and replayed with it. Their keys begin with bytes that UTF-8 does not have, and so come
// after all URLs:
//
//	0xfd core [exact]            → the signature of the first page with that text
//	0xfe URL                     → entry
//	0xff shape batch depth URL   → nothing: each shape's queue, first in, first out
//
// Nothing is ever taken out. A held link whose URL is in the set has been
// released, and each shape remembers how far its queue has been served; so a
// batch costs the same however many links are held.
const (
	textPrefix  = 0xfd
	heldPrefix  = 0xfe
	queuePrefix = 0xff

	queueNameSize = 1 + 2
	queueHeadSize = queueNameSize + 4 + 4
)

// IsURL reports whether a key of the set is a URL that has been seen.
func IsURL(key []byte) bool { return len(key) > 0 && key[0] < textPrefix }

// An entry is a link and what the gate knows of it. It is written as the link,
// the shape and supplier in 2 bytes each, and the flags in one.
type entry struct {
	link            record.Packed
	shape, supplier int
	flags           byte
}

const (
	flagHeld    = 1 << iota // by an earlier batch
	flagCounted             // against the budget
	flagPaged
	flagExempt
	flagNew     // held by this batch
	flagDoubted // it promises only another repeat

	entrySize = 2 + 2 + 1
)

func (t entry) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(append(b, t.link...), uint16(t.shape))
	return append(binary.BigEndian.AppendUint16(b, uint16(t.supplier)), t.flags)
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

func (g *Gate) queueKey(url []byte, t entry) []byte {
	depth, _, _ := t.link.Unpack()
	key := binary.BigEndian.AppendUint32(queueName(g.key[:0], t.shape), uint32(g.Batches))
	g.key = append(binary.BigEndian.AppendUint32(key, uint32(depth)), url...)
	return g.key
}

// serveQueues gives each pattern's room to those who have waited longest.
func (g *Gate) serveQueues(arrivals []int) error {
	g.places = make([]int, len(g.Shapes))
	for id, s := range g.Shapes {
		if s.Pattern != nil {
			g.decisions[id].share(arrivals, g.places)
		}
	}
	for _, s := range g.Shapes {
		if s.Waiting > 0 && (g.places[s.id] > 0 || s.Stale) {
			if err := g.release(s); err != nil {
				return err
			}
		}
	}
	places := slices.Clone(g.places)
	return g.queued.Each(func(key, value []byte) error {
		t, url := readEntry(value), key[queueHeadSize:]
		if places[t.shape]--; places[t.shape] >= 0 {
			return g.send(g.admitted, url, t)
		}
		s := g.Shapes[t.shape]
		if s.Waiting++; s.Example == "" {
			s.Example = string(url)
		}
		t.flags |= flagNew
		return g.send(g.kept, url, t)
	})
}

func (d *decision) share(arrivals, places []int) {
	for _, s := range d.shapes {
		places[s.id] = s.Waiting + arrivals[s.id]
	}
	if d.limited {
		ration(slices.DeleteFunc(slices.Clone(d.shapes), func(s *shape) bool { return !s.repeating() }), places, d.repeatRoom)
	}
	if d.waiting > d.room {
		ration(d.shapes, places, d.room)
	}
}

// ration cuts the shapes' places down to room in all. Those with fewer parameters
// go first, and equals share by their need, which makes the next sample a fair one.
func ration(shapes []*shape, places []int, room int) {
	var groups [mostNames + 2][]*shape
	for _, s := range shapes {
		n := strings.Count(s.Name, "?") + strings.Count(s.Name, "&")
		if n >= len(groups) || strings.HasSuffix(s.Name, anyQuery) {
			n = len(groups) - 1
		}
		groups[n] = append(groups[n], s)
	}
	for _, group := range groups {
		wanted := 0
		for _, s := range group {
			wanted += places[s.id]
		}
		for _, s := range group {
			if need := places[s.id]; need > 0 {
				places[s.id] = min((room*need+wanted-1)/wanted, need)
				room, wanted = room-places[s.id], wanted-need
			}
		}
	}
}

// release admits links that earlier batches held, while the shape has places.
// The first that stays becomes its example.
func (g *Gate) release(s *shape) error {
	name := queueName(nil, s.id)
	queue := g.set.From(slices.Concat(name, s.Released, []byte{0}))
	s.Example, s.Stale = "", false
	for queue.Next() && bytes.HasPrefix(queue.Key(), name) {
		url := queue.Key()[queueHeadSize:]
		gone, err := g.seen.Has(url)
		if err == nil && !gone && g.places[s.id] == 0 {
			s.Example = string(url)
			break
		} else if err == nil && !gone {
			g.places[s.id]--
			err = g.admitHeld(url)
		}
		if err != nil {
			return err
		}
		s.Released = append(s.Released[:0], queue.Key()[queueNameSize:]...)
	}
	return queue.Err()
}

func (g *Gate) admitHeld(url []byte) error {
	t, _, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	t.flags |= flagHeld
	return g.send(g.admitted, url, t)
}

// Admitted visits the links that go on, in order of URL. Call it once.
func (g *Gate) Admitted(visit func(url []byte, link record.Packed) error) error {
	return sortedset.Each(sortedset.Distinct(g.admitted.Cursor()), func(url, value []byte) error {
		t := readEntry(value)
		s := g.Shapes[t.shape]
		if t.flags&flagHeld != 0 {
			s.Waiting--
			s.Stale = s.Stale || s.Example == string(url)
		}
		g.patternOf(s).admit(t.flags&flagCounted != 0, t.flags&flagPaged != 0)
		return visit(url, t.link)
	})
}

// NewlyHeld visits what this batch held, in order of URL, with pattern and reason.
func (g *Gate) NewlyHeld(visit func(*record.Record) error) error {
	return g.kept.Each(func(url, value []byte) error {
		if t := readEntry(value); t.flags&flagNew != 0 {
			return g.visitHeld(url, t, visit)
		}
		return nil
	})
}

// Save passes on the entries that the set must get after the admitted URLs,
// and returns the note to commit with them.
func (g *Gate) Save(add func(key, value []byte) error) (note []byte, err error) {
	if err := g.texts.Each(add); err != nil {
		return nil, err
	}
	if err := g.kept.Each(func(url, value []byte) error { return add(g.heldKey(url), value) }); err != nil {
		return nil, err
	}
	err = g.queued.Each(func(key, value []byte) error {
		id := readEntry(value).shape
		if g.places[id]--; g.places[id] >= 0 {
			return nil
		}
		return add(key, nil)
	})
	if err != nil {
		return nil, err
	}
	g.Batches++
	return json.Marshal(g.table)
}
