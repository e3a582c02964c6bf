package durable

import (
	"errors"
	"os"
)

// Scratch returns the opposite of a durable file: one without a name, which
// not even a kill leaves behind. An empty dir is the system's.
func Scratch(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, ".scratch-*.tmp")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
