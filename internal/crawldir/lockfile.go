package crawldir

import (
	"errors"
	"os"
)

// Lock takes the lock of the file at path as Claim does a crawl's, or returns ErrBusy.
func Lock(path string) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := take(lock); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}
