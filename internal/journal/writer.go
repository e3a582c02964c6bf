package journal

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/durable"
)

const syncInterval = time.Second

// A Writer appends to a journal. It keeps nothing back: what Write has
// returned from survives a kill.
type Writer struct {
	// Found is what the journal held when it was opened.
	Found Extent

	pages, links *os.File
	stop         chan struct{}
	syncing      errgroup.Group
}

// Open repairs a journal, or starts one, and returns its writer.
func Open(pages, links string) (*Writer, error) {
	found, err := Repair(pages, links)
	if err != nil {
		return nil, err
	}
	w := &Writer{Found: found, stop: make(chan struct{})}
	if w.links, err = OpenToAppend(links); err != nil {
		return nil, err
	}
	if w.pages, err = OpenToAppend(pages); err != nil {
		return nil, errors.Join(err, w.links.Close())
	}
	w.syncing.Go(w.keepSynced)
	return w, nil
}

// OpenToAppend creates the file if need be.
func OpenToAppend(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
}

// Write appends the lines of some pages and of all their links.
func (w *Writer) Write(pages, links []byte) error {
	if len(links) > 0 {
		if _, err := w.links.Write(links); err != nil {
			return err
		}
	}
	_, err := w.pages.Write(pages)
	return err
}

// Close syncs the journal. Only if it returns nil is everything on the disk.
func (w *Writer) Close() error {
	close(w.stop)
	return errors.Join(w.syncing.Wait(), w.links.Close(), w.pages.Close())
}

func (w *Writer) keepSynced() error {
	tick := time.NewTicker(syncInterval)
	defer tick.Stop()
	for named, last := false, false; !last; named = true {
		select {
		case <-tick.C:
		case <-w.stop:
			last = true
		}
		err := errors.Join(Sync(w.links), Sync(w.pages))
		if err == nil && !named {
			err = durable.Sync(filepath.Dir(w.pages.Name()))
		}
		if err != nil && !errors.Is(err, syscall.EINVAL) { // as for the directory of a device
			return err
		}
	}
	return nil
}

// Sync syncs a file, unless it is a device or a pipe.
func Sync(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.ENOTSUP) {
		return err
	}
	return nil
}
