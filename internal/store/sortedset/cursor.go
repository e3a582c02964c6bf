package sortedset

import "bytes"

// A Cursor walks entries in order. Call Next before the first entry, and Err
// once Next has returned false. Key and Value are valid until the next Next.
type Cursor interface {
	Next() bool
	Key() []byte
	Value() []byte
	Err() error
}

// Each calls visit for every entry that is left in c.
func Each(c Cursor, visit func(key, value []byte) error) error {
	for c.Next() {
		if err := visit(c.Key(), c.Value()); err != nil {
			return err
		}
	}
	return c.Err()
}

// failed is a cursor without entries.
type failed struct{ err error }

func (failed) Next() bool    { return false }
func (failed) Key() []byte   { return nil }
func (failed) Value() []byte { return nil }
func (f failed) Err() error  { return f.err }

// Merge returns the entries of all the cursors in order, duplicates included.
func Merge(cursors ...Cursor) Cursor {
	switch len(cursors) {
	case 0:
		return failed{}
	case 1:
		return cursors[0]
	}
	m := &merger{heads: make([]head, len(cursors))}
	for i, c := range cursors {
		m.heads[i].Cursor = c
	}
	return m
}

// A merger is a tournament. Node i has the children 2i and 2i+1, the heads are
// the leaves, and each node remembers who lost there; so replacing the winner
// takes one comparison a round.
type merger struct {
	heads  []head
	losers []*head
	winner *head
	err    error
}

type head struct {
	Cursor
	key   []byte
	leaf  int
	ended bool
}

func (h *head) before(other *head) bool {
	if h.ended || other.ended {
		return other.ended
	}
	if order := bytes.Compare(h.key, other.key); order != 0 {
		return order < 0
	}
	return bytes.Compare(h.Value(), other.Value()) < 0
}

func (m *merger) advance(h *head) {
	h.ended = !h.Next()
	if !h.ended {
		h.key = h.Key()
	} else if m.err == nil {
		m.err = h.Err()
	}
}

// play holds the first tournament below a node, and returns its winner.
func (m *merger) play(node int) *head {
	if node >= len(m.heads) {
		h := &m.heads[node-len(m.heads)]
		h.leaf = node
		m.advance(h)
		return h
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if loser.before(winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

func (m *merger) Next() bool {
	if m.winner == nil {
		m.losers = make([]*head, len(m.heads))
		m.winner = m.play(1)
	} else if w := m.winner; !w.ended {
		m.advance(w)
		for node := w.leaf / 2; node > 0; node /= 2 {
			if m.losers[node].before(w) {
				w, m.losers[node] = m.losers[node], w
			}
		}
		m.winner = w
	}
	return m.err == nil && !m.winner.ended
}

func (m *merger) Key() []byte   { return m.winner.key }
func (m *merger) Value() []byte { return m.winner.Value() }
func (m *merger) Err() error    { return m.err }

// Distinct returns the first entry of each key in c.
func Distinct(c Cursor) Cursor { return &distinct{Cursor: c} }

type distinct struct {
	Cursor
	key     []byte
	started bool
}

func (d *distinct) Key() []byte { return d.key }

func (d *distinct) Next() bool {
	for d.Cursor.Next() {
		if key := d.Cursor.Key(); !d.started || !bytes.Equal(key, d.key) {
			d.key, d.started = append(d.key[:0], key...), true
			return true
		}
	}
	return false
}
