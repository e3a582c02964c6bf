package warc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/store/durable"
)

// lock opens a file that no other process has locked or renamed meanwhile.
func lock(path string, flags int) (*os.File, error) {
	f, err := durable.OpenLocked(path, os.O_RDWR|os.O_APPEND|flags, func(f *os.File) error {
		if err := durable.TryLock(f); err != nil {
			return err
		}
		opened, _ := f.Stat() // after an error, SameFile is false
		if named, _ := os.Stat(path); !os.SameFile(opened, named) {
			return durable.ErrLocked
		}
		return nil
	})
	if errors.Is(err, fs.ErrExist) || errors.Is(err, durable.ErrLocked) {
		return nil, fmt.Errorf("%s: %w", path, errInUse)
	}
	return f, err
}

// finishFile cuts an open file to its whole records, and gives it its name.
func finishFile(f *os.File, path string, size int64) error {
	defer f.Close()
	if size == 0 { // only a claim, which must not replace the file that it was for
		return os.Remove(path + openSuffix)
	}
	if err := errors.Join(f.Truncate(size), f.Sync()); err != nil {
		return err
	}
	return durable.Rename(path+openSuffix, path)
}

// repair finishes what a killed writer has left of a file, if anything.
func repair(path string) error {
	f, err := lock(path+openSuffix, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errInUse) {
		return nil
	} else if err != nil {
		return err
	}
	end, err := scan(path+openSuffix, 0, func(Capture) error { return nil })
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, errNoRecord) { // a power cut leaves zeros
		return errors.Join(err, f.Close())
	}
	return finishFile(f, path, end)
}

// repairAll returns the paths of a directory's files in order of age, by the names that they have when whole.
func repairAll(dir string) (paths []string, _ error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path, open := strings.CutSuffix(filepath.Join(dir, entry.Name()), openSuffix)
		if !strings.HasSuffix(path, ownSuffix) {
			continue
		}
		if open {
			if err := repair(path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, path)
	}
	return slices.Compact(paths), nil
}
