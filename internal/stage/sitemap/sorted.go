package sitemap

import (
	"bytes"
	"strings"

	"pipecrawl/internal/store/sortedset"
)

// sortMemory is small, because several sorts are open at once, and pages must
// not be what makes a large site cost more memory.
const sortMemory = 4 << 20

func newSorter() *sortedset.Sorter { return sortedset.NewSorter(sortMemory, "") }

// closeSorter has no error to give: a sorter holds nothing that lasts.
func closeSorter(s *sortedset.Sorter) { _ = s.Close() }

// join makes one value of fields that hold no zero byte, as no URL does.
func join(fields ...string) []byte { return []byte(strings.Join(fields, "\x00")) }

func split(value []byte) []string { return strings.Split(string(value), "\x00") }

// eachLast calls visit once for each key, with its greatest value.
func eachLast(s *sortedset.Sorter, visit func(key, value []byte) error) error {
	var key, value []byte
	err := s.Each(func(k, v []byte) (err error) {
		if key != nil && !bytes.Equal(k, key) {
			err = visit(key, value)
		}
		key, value = append(key[:0], k...), append(value[:0], v...)
		return err
	})
	if err != nil || key == nil {
		return err
	}
	return visit(key, value)
}

// A seeker looks up keys in a sorter, in ascending order. Check Err at the end.
type seeker struct {
	sortedset.Cursor
	more   bool // the cursor stands on an entry
	key    string
	values []string
}

func seekIn(s *sortedset.Sorter) *seeker {
	c := s.Cursor()
	return &seeker{Cursor: c, more: c.Next()}
}

// all returns the values of a key, in order. They are valid until another key is asked for.
func (s *seeker) all(key string) []string {
	if key == s.key {
		return s.values
	}
	s.key, s.values = key, s.values[:0]
	for ; s.more && string(s.Key()) <= key; s.more = s.Next() {
		if string(s.Key()) == key {
			s.values = append(s.values, string(s.Value()))
		}
	}
	return s.values
}
