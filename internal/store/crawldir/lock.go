package crawldir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"

	"pipecrawl/internal/store/durable"
)

// ErrBusy means that another run holds the directory's lock.
var ErrBusy = errors.New("another crawl is running there")

// Claim makes a crawl directory at path, or opens the one that is there, and
// locks it. The lock belongs to the returned file: it passes to every process
// that inherits the file, and goes when the last of them ends, however it ends.
func Claim(path string) (Dir, *os.File, error) {
	d := Dir(path)
	if err := os.MkdirAll(path, 0o777); err != nil {
		return "", nil, err
	}
	if !d.unused() {
		if _, err := Open(path); errors.Is(err, errNoCrawl) {
			return "", nil, fmt.Errorf("%w; name one that is, or a new or empty one", err)
		} else if err != nil {
			return "", nil, err
		}
	}
	lock, err := Lock(d.Path(lockFile))
	if err != nil {
		return "", nil, err
	}
	if d.unused() {
		if err := d.Upgrade(); err != nil {
			return "", nil, errors.Join(err, lock.Close())
		}
	}
	return d, lock, nil
}

// Upgrade marks the directory as of this version's format, so that an older
// version refuses it and does not misread it. The caller holds the lock.
func (d Dir) Upgrade() error {
	text := strconv.Itoa(format) + "\n"
	if old, _ := os.ReadFile(d.Path(formatFile)); string(old) == text {
		return nil
	}
	return durable.WriteFile(d.Path(formatFile), []byte(text), 0o666)
}

// unused reports whether the directory holds nothing but what comes before the format file.
func (d Dir) unused() bool {
	entries, err := os.ReadDir(string(d))
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return !slices.Contains([]string{lockFile, durable.TempName(formatFile), "lost+found", ".DS_Store"}, e.Name())
	})
}

// Lock takes the lock of the file at path, or returns ErrBusy. It waits a
// moment, since the stages of a run that was just killed may still be dying.
func Lock(path string) (*os.File, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	lock, err := durable.OpenLocked(path, os.O_RDWR|os.O_CREATE, durable.LockUntil(ctx))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	}
	return lock, err
}
