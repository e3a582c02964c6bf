package fetch

import (
	"errors"
	"os"
	"sync"
)

// A deferredFile takes the frontier records of URLs that are to be asked for later. It is made when the first comes.
type deferredFile struct {
	path string
	mu   sync.Mutex
	file *os.File
}

func (d *deferredFile) add(line []byte) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		if d.file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err != nil {
			return err
		}
	}
	_, err = d.file.Write(line)
	return err
}

func (d *deferredFile) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		return nil
	}
	return errors.Join(d.file.Sync(), d.file.Close())
}
