package crawldir

import (
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"pipecrawl/internal/store/durable"
)

// Tidy leaves each record of a level on disk once, and compressed if packed is set.
// Where a crash left both forms of a file, the plain one counts.
func (d Dir) Tidy(level int, packed bool) (err error) {
	for _, name := range []string{Frontier, Pages, Links, Held} {
		switch path := d.Level(level, name); {
		case err != nil || Stored(path) != path:
		case packed:
			err = compress(path)
		default:
			err = durable.Remove(path + ".zst")
		}
	}
	return err
}

func compress(path string) error {
	plain, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = plain.Close() }() // only read from
	err = durable.Write(path+".zst", 0o666, func(w io.Writer) error {
		z, err := zstd.NewWriter(w, zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20)) // each reader needs the window too
		if err != nil {
			return err
		}
		_, err = io.Copy(z, plain)
		return errors.Join(err, z.Close())
	})
	if err != nil {
		return err
	}
	return os.Remove(path)
}
