// Package durable owns the one way to replace a file: write a temporary file
// beside it, sync that, rename it, and sync the directory. After a crash the
// name holds the old content or the new, never a mixture. It also owns the
// one way to lock a file.
package durable

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A File is the next content of a path. It takes the path's place on Commit.
//
// The temporary name is fixed, so what a killed run leaves is replaced by the
// next and never piles up. A writer holds that file's lock, so of two writers
// of one path, the later waits for the earlier.
type File struct {
	*bufio.Writer
	file *os.File
	path string
}

// Create starts to replace path. Defer Discard, and Commit when all is written.
func Create(path string, perm fs.FileMode) (*File, error) {
	for temp := TempName(path); ; {
		f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		switch {
		case errors.Is(err, fs.ErrExist):
			err = removeLeftover(temp)
		case err == nil && lockNamed(f):
			return &File{Writer: bufio.NewWriterSize(f, 64<<10), file: f, path: path}, nil
		case err == nil:
			err = f.Close()
		}
		if err != nil {
			return nil, err
		}
	}
}

// lockNamed waits for a file's lock, and reports whether the file then still has its name.
func lockNamed(f *os.File) bool {
	_ = Lock(f) // on a file system without locks, go on without
	return named(f)
}

func named(f *os.File) bool {
	open, err := f.Stat()
	if err != nil {
		return false
	}
	name, err := os.Lstat(f.Name())
	return err == nil && os.SameFile(name, open)
}

// removeLeftover waits until a temporary file has no writer, and removes it if it is still there.
func removeLeftover(temp string) error {
	f, err := os.OpenFile(temp, os.O_WRONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil { // else it is a link, or another user's
		defer func() { _ = f.Close() }() // nothing was written
		if !lockNamed(f) {
			return nil
		}
	}
	if err := os.Remove(temp); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// TempName is the name under which path's next content is written.
func TempName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
}

// Temp is where the content lies until Commit, for a library that opens files by name.
func (f *File) Temp() string { return f.file.Name() }

// Commit puts the content in its place.
func (f *File) Commit() error { return f.CommitAs(f.path) }

// CommitAs is Commit under a name that was not known at the start.
func (f *File) CommitAs(path string) error {
	if err := f.Flush(); err != nil {
		return err
	}
	if !named(f.file) {
		return fmt.Errorf("another process is writing %s too; let it finish", path)
	}
	return errors.Join(Rename(f.Temp(), path), f.file.Close())
}

// Discard leaves the old content in place. After Commit it does nothing.
func (f *File) Discard() {
	if named(f.file) {
		_ = os.Remove(f.Temp()) // or else the next Create does
	}
	_ = f.file.Close()
}

// Write replaces path with what fill writes, unless fill fails.
func Write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// WriteOutput is Write for a path that the user named. A device, a pipe or a
// link, such as /dev/stdout, is written to and keeps its place.
func WriteOutput(path string, fill func(io.Writer) error) error {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		return Write(path, 0o666, fill)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(fill(f), f.Close())
}

// WriteFile replaces path with data.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return Write(path, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Rename moves a finished file into place.
func Rename(from, to string) error {
	if err := Sync(from); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return Sync(filepath.Dir(to))
}

// Sync puts a file's content, or a directory's names, on the disk.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Remove removes a file for good, if it exists.
func Remove(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}
