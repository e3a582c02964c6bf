package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/durable"
)

// A journal is synced after this time, or after this many bytes, so that little is left to wait for when it is closed.
const (
	syncInterval = time.Second
	syncSize     = 4 << 20
)

// A Writer appends to a journal. It keeps nothing back: what Write has
// returned from survives a kill.
type Writer struct {
	// Found is what the journal held when it was opened.
	Found Extent

	pages, links *os.File
	unsynced     int
	full, stop   chan struct{}
	syncing      errgroup.Group
}

// Open repairs a journal, or starts one, and returns its writer.
func Open(pages, links string) (*Writer, error) {
	if err := checkPair(pages, links); err != nil {
		return nil, err
	}
	found, err := Repair(pages, links)
	if err != nil {
		return nil, err
	}
	w := &Writer{Found: found, full: make(chan struct{}, 1), stop: make(chan struct{})}
	if w.links, err = OpenToAppend(links); err != nil {
		return nil, err
	}
	if w.pages, err = OpenToAppend(pages); err != nil {
		return nil, errors.Join(err, w.links.Close())
	}
	w.syncing.Go(w.keepSynced)
	return w, nil
}

// checkPair refuses two files that are not of one journal, as after a slip in
// one's name: a repair would empty the other. Both exist before either is written.
func checkPair(pages, links string) error {
	if special(pages) || special(links) {
		return nil
	}
	page, err := firstRecord(pages, func(page *record.Record) bool { return page.Links > 0 })
	link, linkErr := firstRecord(links, func(*record.Record) bool { return true })
	switch {
	case err != nil || linkErr != nil:
		return errors.Join(err, linkErr)
	case link != nil && missing(pages):
		return fmt.Errorf("%s holds links, but %s, which would have their pages, does not exist; check its name", links, pages)
	case page != nil && missing(links):
		return fmt.Errorf("%s holds pages, but %s, which would have their links, does not exist; check its name", pages, links)
	case page != nil && link != nil && link.From != "" && link.From != page.URL:
		return fmt.Errorf("%s does not hold the links of the pages in %s, and both are left as they are; check their names", links, pages)
	}
	return nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// firstRecord returns nil if a file's whole records have none that is wanted.
func firstRecord(path string, wanted func(*record.Record) bool) (*record.Record, error) {
	lines, err := openLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.close()
	for r := new(record.Record); lines.next() && r.Decode(bytes.TrimSpace(lines.line)) == nil; {
		if wanted(r) {
			return r, nil
		}
	}
	return nil, lines.err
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
	w.unsynced += len(pages) + len(links)
	if w.unsynced > syncSize && len(w.full) == 0 {
		w.unsynced = 0
		w.full <- struct{}{}
	}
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
		case <-w.full:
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
