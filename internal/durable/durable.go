// Package durable owns the one way to replace a file: write a temporary file
// beside it, sync that, rename it, and sync the directory. After a crash the
// name holds the old content or the new, never a mixture.
package durable

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is the next content of a path. It takes the path's place on Commit.
//
// The temporary name is fixed, so what a killed run leaves is overwritten by
// the next and never piles up. Of two writers of one path, the earlier fails.
type File struct {
	*bufio.Writer
	file *os.File
	info fs.FileInfo
	path string
}

// Create starts to replace path. Defer Discard, and Commit when all is written.
func Create(path string, perm fs.FileMode) (*File, error) {
	temp := TempName(path)
	if err := os.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &File{Writer: bufio.NewWriterSize(f, 64<<10), file: f, info: info, path: path}, nil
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
	if !f.ours() {
		return fmt.Errorf("another process is writing %s too; let it finish", path)
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	return Rename(f.Temp(), path)
}

// Discard leaves the old content in place. After Commit it does nothing.
func (f *File) Discard() {
	if f.ours() {
		_ = os.Remove(f.Temp()) // or else the next Create does
	}
	_ = f.file.Close()
}

// ours reports whether the temporary name still stands for this file.
func (f *File) ours() bool {
	named, err := os.Lstat(f.Temp())
	return err == nil && os.SameFile(named, f.info)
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
