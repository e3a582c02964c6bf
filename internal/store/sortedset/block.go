package sortedset

import (
	"encoding/binary"
	"errors"
)

// A block is the unit that is compressed: some entries, each written as
//
//	shared  uvarint  how much of the key before it begins this key (0 in the first)
//	rest    uvarint  the length of the remainder, doubled, plus 1 if there is a value
//	size    uvarint  the length of the value, if there is one
//	the remainder of the key, then the value

var errBlock = errors.New("a block does not decode")

type blockWriter struct {
	data []byte
	last []byte
}

func (w *blockWriter) add(key, value []byte) {
	n := 0
	if len(w.data) > 0 {
		n = shared(w.last, key)
	}
	data, rest := binary.AppendUvarint(w.data, uint64(n)), key[n:]
	if len(value) == 0 {
		w.data = append(binary.AppendUvarint(data, uint64(2*len(rest))), rest...)
	} else {
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(2*len(rest)+1)), uint64(len(value)))
		w.data = append(append(data, rest...), value...)
	}
	w.last = append(w.last[:n], rest...)
}

// A blockReader is a Cursor over the entries in data.
type blockReader struct {
	data       []byte
	key, value []byte
	err        error
}

func (r *blockReader) Next() bool {
	if len(r.data) == 0 {
		return false
	}
	shared, rest, size := r.number(), r.number(), uint64(0)
	if rest&1 != 0 {
		size = r.number()
	}
	rest /= 2
	if left := uint64(len(r.data)); r.err != nil || shared > uint64(len(r.key)) || rest > left || size > left-rest {
		r.data, r.err = nil, errBlock
		return false
	}
	r.key = append(r.key[:shared], r.data[:rest]...)
	r.value, r.data = r.data[rest:rest+size:rest+size], r.data[rest+size:]
	return true
}

func (r *blockReader) number() uint64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.err = errBlock
		return 0
	}
	r.data = r.data[n:]
	return v
}

func (r *blockReader) Key() []byte   { return r.key }
func (r *blockReader) Value() []byte { return r.value }
func (r *blockReader) Err() error    { return r.err }
