package warc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxFileSize = 1_000_000_000 // as the standard advises
	ownPrefix   = "pipecrawl-"
	ownSuffix   = ".warc.gz"
	openSuffix  = ".open"
)

var errInUse = errors.New("another process is writing it; give each its own file, or give both one directory")

// A Writer appends exchanges to one file, or to the files of a directory. It is safe for concurrent use.
type Writer struct {
	dir, only string // only is the one file's path, if there is one
	maxSize   int64

	mu   sync.Mutex
	file *os.File
	path string // of file, when it is closed
	size int64
	err  error
}

// NewWriter takes a path for a directory if it is one or ends in a slash. It touches nothing yet.
func NewWriter(path string) *Writer {
	if info, err := os.Stat(path); strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
		return &Writer{dir: path, maxSize: maxFileSize}
	}
	return &Writer{dir: filepath.Dir(path), only: path}
}

// Begin returns an exchange to fill in and give to Write, or why none could be written.
func (w *Writer) Begin() (*Exchange, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && w.file == nil {
		w.err = w.open()
	}
	return &Exchange{Body: Spool{dir: w.dir}}, w.err
}

// Write appends an exchange. After one failure, all fail.
func (w *Writer) Write(x *Exchange) error {
	defer x.Body.discard()
	records := &Spool{dir: w.dir}
	defer records.discard()
	err := x.Body.err
	if err == nil {
		err = x.encode(records, w.zipped())
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, err)
	if w.err == nil {
		w.err = w.append(records)
	}
	return w.err
}

func (w *Writer) zipped() bool { return w.only == "" || strings.HasSuffix(w.only, ".gz") }

func (w *Writer) append(records *Spool) error {
	if w.only == "" && w.size >= w.maxSize {
		if err := w.closeFile(); err != nil {
			return err
		}
	}
	if w.file == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	n, err := io.Copy(w.file, records.reader())
	if err == nil {
		w.size += n
	}
	return err
}

// Close makes the file whole, and returns the first failure of any write.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.err, w.closeFile())
}

func (w *Writer) closeFile() error {
	f := w.file
	w.file = nil
	if f == nil {
		return nil
	}
	return finishFile(f, w.path, w.size)
}

// open goes on with the newest file that has room and no other writer, so that a crawl of many levels has few files.
func (w *Writer) open() error {
	if w.only != "" {
		if err := repair(w.only); err != nil {
			return err
		}
		return w.openFile(w.only)
	}
	if err := os.MkdirAll(w.dir, 0o777); err != nil {
		return err
	}
	paths, err := repairAll(w.dir)
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(paths) {
		if info, err := os.Stat(path); err == nil && info.Size() < w.maxSize && strings.HasPrefix(info.Name(), ownPrefix) {
			if err := w.openFile(path); !errors.Is(err, errInUse) {
				return err
			}
		}
	}
	for {
		name := ownPrefix + strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "-", 1) + ownSuffix
		if err := w.openFile(filepath.Join(w.dir, name)); !errors.Is(err, errInUse) {
			return err
		}
	}
}

// openFile starts to append to a file, which it creates if need be. To create the name with ".open" is to claim the file.
func (w *Writer) openFile(path string) error {
	claim, err := lock(path+openSuffix, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	f, err := lock(path, 0)
	if errors.Is(err, fs.ErrNotExist) {
		w.file, w.path, w.size = claim, path, 0
		if err = writeInfo(claim, w.zipped(), filepath.Base(path)); err == nil {
			w.size, err = claim.Seek(0, io.SeekEnd)
		}
		return err
	}
	defer claim.Close()
	if err == nil {
		if w.size, err = appendable(f); err == nil {
			err = os.Rename(path, path+openSuffix)
		}
	}
	if err != nil {
		_ = f.Close() // nothing was written to it
		return errors.Join(err, os.Remove(path+openSuffix))
	}
	w.file, w.path = f, path
	return nil
}

// appendable returns the size of a file that is empty or an archive.
func appendable(f *os.File) (size int64, _ error) {
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return 0, cmp.Or(err, fmt.Errorf("%s is not a regular file", f.Name()))
	}
	if err := newReader(f, 0).begin(); err != nil && err != io.EOF {
		return 0, fmt.Errorf("%s exists, and is no WARC file", f.Name())
	}
	return f.Seek(0, io.SeekEnd)
}
