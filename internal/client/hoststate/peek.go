package hoststate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// The kinds that are written for readers outside the client, each by origin.
const (
	LocalRobots = "local-robots" // the robots.txt of a folder, an archive or a preview, after eight bytes
	SetAside    = "set-aside"    // what kept robots out of a whole preview, in words
)

// Peek returns a value, or nil, from a state directory that it leaves as it is.
func Peek(dir, kind, key string) ([]byte, error) {
	f, err := os.Open(filepath.Join(dir, kind, fileName(key)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	value, err := new(Store).read(f)
	return bytes.Clone(value), err
}
