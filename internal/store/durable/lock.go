package durable

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// A lock is an exclusive flock. It belongs to the open file, so it passes to
// every process that inherits the file, and goes when the last of them closes
// it or ends.

// ErrLocked means that the lock is held through another open file.
var ErrLocked = errors.New("it is in use")

// OpenLocked opens a file or a directory and calls lock on it. Closing the file unlocks it.
func OpenLocked(path string, flag int, lock func(*os.File) error) (*os.File, error) {
	f, err := os.OpenFile(path, flag, 0o666)
	if err != nil {
		return nil, err
	}
	if err := lock(f); err != nil {
		_ = f.Close() // nothing was written to it
		return nil, err
	}
	return f, nil
}

// Lock waits for a file's lock.
func Lock(f *os.File) error { return flock(f, syscall.LOCK_EX) }

// TryLock takes a file's lock if it is free, and else returns ErrLocked.
func TryLock(f *os.File) error { return flock(f, syscall.LOCK_EX|syscall.LOCK_NB) }

// LockUntil returns a Lock that stops waiting when ctx ends, with ctx's error.
func LockUntil(ctx context.Context) func(*os.File) error {
	return func(f *os.File) error {
		for {
			if err := TryLock(f); !errors.Is(err, ErrLocked) {
				return err
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(20 * time.Millisecond):
			}
		}
	}
}

// Unlock unlocks a file that stays open.
func Unlock(f *os.File) error { return flock(f, syscall.LOCK_UN) }

func flock(f *os.File, how int) error {
	for {
		switch err := syscall.Flock(int(f.Fd()), how); err {
		case nil:
			return nil
		case syscall.EINTR:
		case syscall.EWOULDBLOCK:
			return &fs.PathError{Op: "lock", Path: f.Name(), Err: ErrLocked}
		default:
			return &fs.PathError{Op: "lock", Path: f.Name(), Err: err}
		}
	}
}
