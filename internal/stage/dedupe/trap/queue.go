package trap

import (
	"bytes"
	"slices"
	"strings"
)

// serveQueues gives each pattern's room to the links that have waited longest.
func (g *Gate) serveQueues(arrivals []int) error {
	g.places = make([]int, len(g.Shapes))
	for id, s := range g.Shapes {
		if s.Pattern != nil {
			g.decisions[id].assignPlaces(arrivals, g.places)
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
		e, url := readEntry(value), key[queueHeadSize:]
		places[e.shape]--
		if places[e.shape] >= 0 {
			return g.addEntry(g.admitted, url, e)
		}
		s := g.Shapes[e.shape]
		s.Waiting++
		if s.Example == "" {
			s.Example = string(url)
		}
		e.flags |= flagNew
		return g.addEntry(g.kept, url, e)
	})
}

func (d *decision) assignPlaces(arrivals, places []int) {
	for _, s := range d.shapes {
		places[s.id] = s.Waiting + arrivals[s.id]
	}
	if d.limited {
		cutPlaces(slices.DeleteFunc(slices.Clone(d.shapes), func(s *shape) bool { return !s.repeating() }), places, d.repeatRoom)
	}
	if d.waiting > d.room {
		cutPlaces(d.shapes, places, d.room)
	}
}

// cutPlaces cuts the shapes' places down to room in all. Those with fewer parameters
// go first, and equals share by their need, which makes the next sample a fair one.
func cutPlaces(shapes []*shape, places []int, room int) {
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
	e, _, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	e.flags |= flagHeld
	return g.addEntry(g.admitted, url, e)
}
