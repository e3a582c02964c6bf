package sortedset

const aheadBytes = 128 << 10

// ahead reads a cursor a stretch in advance, on another core, so that merging
// overlaps with what is done with the result. No goroutine outlives its
// stretch, so a reader may stop at any time.
type ahead struct {
	source  Cursor
	current *stretch
	coming  chan *stretch
	at      int // in current.ends, of the key
}

// A stretch is some entries: each key and value in data ends where ends says.
type stretch struct {
	data []byte
	ends []int
	last bool
	err  error
}

func readAhead(source Cursor) Cursor {
	a := &ahead{source: source, current: new(stretch), coming: make(chan *stretch, 1)}
	go a.fill(new(stretch))
	return a
}

func (a *ahead) fill(s *stretch) {
	s.data, s.ends = s.data[:0], append(s.ends[:0], 0)
	for len(s.data)+len(s.ends) < aheadBytes && !s.last {
		s.last = !a.source.Next()
		if s.last {
			s.err = a.source.Err()
			break
		}
		s.data = append(s.data, a.source.Key()...)
		s.ends = append(s.ends, len(s.data))
		s.data = append(s.data, a.source.Value()...)
		s.ends = append(s.ends, len(s.data))
	}
	a.coming <- s
}

func (a *ahead) Next() bool {
	for a.at += 2; a.at >= len(a.current.ends); a.at = 1 {
		if a.current.last {
			return false
		}
		spent := a.current
		a.current = <-a.coming
		if !a.current.last {
			go a.fill(spent)
		}
	}
	return true
}

func (a *ahead) part(i int) []byte {
	ends := a.current.ends
	return a.current.data[ends[i-1]:ends[i]:ends[i]]
}

func (a *ahead) Key() []byte   { return a.part(a.at) }
func (a *ahead) Value() []byte { return a.part(a.at + 1) }
func (a *ahead) Err() error    { return a.current.err }
