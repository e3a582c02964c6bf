package extract

import (
	"errors"
	"io"
	"os"
	"sync"

	"pipecrawl/internal/store/journal"
)

// An output writes a page's body, then its links, then its record, so that a
// recorded page has the other two. It keeps nothing back.
type output struct {
	mu     sync.Mutex
	closed bool

	bodies       *bodies
	journal      *journal.Writer // when pages and links both go to files
	pages, links io.Writer       // otherwise
	file         *os.File        // the one of those two that is ours

	recorded int // pages
	unlinked bool
}

func openOutput(stdout io.Writer, options *Options) (*output, error) {
	o := &output{pages: io.Discard, links: stdout}
	var found journal.Extent
	var err error
	switch {
	case options.Pages != "" && options.Links != "":
		if o.journal, err = journal.Open(options.Pages, options.Links); err == nil {
			found = o.journal.Found
		}
	case options.Pages != "":
		o.file, found, err = openAlone(options.Pages)
		o.pages = o.file
	case options.Links != "":
		o.file, _, err = openAlone(options.Links)
		o.links = o.file
	}
	o.recorded, o.unlinked = found.Count, found.Unlinked
	if err == nil && options.Bodies != "" {
		o.bodies, err = openBodies(options.Bodies, o.recorded, options.Warn)
	}
	if err != nil {
		return nil, errors.Join(err, o.close())
	}
	return o, nil
}

// openAlone opens a file of records to append to, after its last whole record.
func openAlone(path string) (*os.File, journal.Extent, error) {
	found, err := journal.Repair(path, "")
	if err != nil {
		return nil, found, err
	}
	f, err := journal.OpenToAppend(path)
	return f, found, err
}

func (o *output) write(r *result) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return os.ErrClosed
	}
	o.recorded++
	if o.bodies != nil {
		if err := o.bodies.write(r.body, o.recorded); err != nil {
			return err
		}
	}
	if o.journal != nil {
		return o.journal.Write(r.page, r.links)
	}
	if len(r.links) > 0 {
		if _, err := o.links.Write(r.links); err != nil {
			return err
		}
	}
	_, err := o.pages.Write(r.page)
	return err
}

func (o *output) close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	if o.bodies != nil {
		err = closeSynced(o.bodies.file)
	}
	if o.journal != nil {
		err = errors.Join(err, o.journal.Close())
	}
	if o.file != nil {
		err = errors.Join(err, closeSynced(o.file))
	}
	return err
}

func closeSynced(f *os.File) error { return errors.Join(journal.Sync(f), f.Close()) }
