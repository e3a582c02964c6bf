package trap

import (
	"bytes"
	"errors"
	"slices"
)

// serveQueues gives each pattern's room to the links that have waited longest.
func (g *Gate) serveQueues() error {
	for _, s := range g.Shapes {
		if s.Waiting > 0 && (g.patternOf(s).hasPlace() || s.Stale) {
			if err := g.release(s); err != nil {
				return err
			}
		}
	}
	return g.queued.Each(func(key, value []byte) error {
		e, url := readEntry(value), key[queueHeadSize:]
		s := g.Shapes[e.shape]
		if r := &g.patternOf(s).room; r.hasPlace() {
			r.take()
			return g.addEntry(g.admitted, url, e)
		}
		s.Waiting++
		if s.Example == "" {
			s.Example = string(url)
		}
		e.flags |= flagNew
		return errors.Join(g.addEntry(g.kept, url, e), g.waiting.Add(key, nil))
	})
}

func (r *room) hasPlace() bool { return r.counted > 0 && r.doubted > 0 }
func (r *room) take()          { r.counted, r.doubted = r.counted-1, r.doubted-1 }

// release admits links that earlier batches held, while its pattern has room.
// The first that stays becomes its example.
func (g *Gate) release(s *shape) error {
	name, p := queueName(nil, s.id), g.patternOf(s)
	queue := g.set.From(slices.Concat(name, s.Released, []byte{0}))
	s.Example, s.Stale = "", false
	for queue.Next() && bytes.HasPrefix(queue.Key(), name) {
		url := queue.Key()[queueHeadSize:]
		gone, err := g.seen.Has(url)
		if err == nil && !gone && !p.hasPlace() {
			s.Example = string(url)
			break
		} else if err == nil && !gone {
			p.take()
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
	e, _, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	e.flags |= flagHeld
	return g.addEntry(g.admitted, url, e)
}
