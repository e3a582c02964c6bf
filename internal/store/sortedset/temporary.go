package sortedset

import (
	"os"

	"pipecrawl/internal/store/durable"
)

// An Add takes entries in ascending order of key.
type Add = func(key, value []byte) error

// Temporary returns a set of what fill adds. Its file has no name, and lasts until Close.
func Temporary(fill func(Add) error) (*Set, error) {
	s := new(Set)
	w := runWriter{create: func() (runFile, string, error) {
		f, err := durable.Scratch("")
		if err != nil {
			return nil, "", err
		}
		s.files = append(s.files, f)
		return scratchFile{f}, "a temporary file", nil
	}}
	err := fill(w.add)
	if err == nil {
		s.Runs, err = w.finish()
	}
	switch {
	case err != nil:
		w.discard()
		s.Close()
		return nil, err
	case len(s.files) > 0:
		s.Runs[0].data, s.Runs[0].path = s.files[0], s.Runs[0].Name
		return s, nil
	}
	return openLayer("", s.layer)
}

// A scratchFile is neither synced nor renamed.
type scratchFile struct{ *os.File }

func (scratchFile) Commit() error { return nil }
func (scratchFile) Discard()      {}
