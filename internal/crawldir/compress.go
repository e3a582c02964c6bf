package crawldir

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/zstd"

	"pipecrawl/internal/durable"
)

// Compress replaces the plain files of a finished level with compressed ones.
// Where a crash left both, the plain one counts and is compressed again.
func (d Dir) Compress(level int) error {
	for _, name := range []string{Frontier, Pages, Links, Held} {
		if err := compress(d.Level(level, name)); err != nil {
			return err
		}
	}
	return nil
}

// Tidy removes the compressed twin of a plain file, so that each record of the level is on disk once.
func (d Dir) Tidy(level int) error {
	for _, name := range []string{Frontier, Pages, Links, Held} {
		if path := d.Level(level, name); Stored(path) == path {
			if err := durable.Remove(path + ".zst"); err != nil {
				return err
			}
		}
	}
	return nil
}

func compress(path string) error {
	plain, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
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
