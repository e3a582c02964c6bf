// Package hoststate owns the --state directory: small values that processes
// read and change in turn, some of them for every request.
//
// Each value is one file, KIND/KEY, rewritten in place under flock:
//
//	"pcs" | version (1 byte) | length (4) | CRC-32 of the value (4) | value
//
// Nothing is synced. All of it can be learned again, so a value that a power
// cut tore reads as absent.
package hoststate

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"pipecrawl/internal/store/durable"
)

const (
	magic      = "pcs"
	version    = 1
	headerSize = 12
	maxOpen    = 4 // enough for one busy host, few enough for a low ulimit
)

// A Store is an open state directory.
type Store struct {
	dir string
	presence

	mu   sync.Mutex
	open map[name]*os.File
	buf  []byte
}

type name struct{ kind, key string }

// Open opens a state directory, or starts one.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{dir: dir, open: map[name]*os.File{}}
	return s, s.register(filepath.Join(dir, "running"))
}

// Close ends this process's presence in the directory.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.closeFiles(), s.running.Close())
}

// Read shows a value to visit, if there is one. The bytes are valid during that call.
func (s *Store) Read(kind, key string, visit func(value []byte)) error {
	err := s.locked(name{kind, key}, 0, func(_ *os.File, value []byte) error {
		if value != nil {
			visit(value)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Update replaces a value, nil if absent, with what change returns, unless
// that is nil. No other process reads or writes it meanwhile.
func (s *Store) Update(kind, key string, change func(value []byte) []byte) error {
	return s.locked(name{kind, key}, os.O_CREATE, func(f *os.File, value []byte) error {
		value = change(value)
		if value == nil {
			return nil
		}
		b := append(append(make([]byte, 0, headerSize+len(value)), magic...), version)
		b = binary.LittleEndian.AppendUint32(b, uint32(len(value)))
		b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(value))
		_, err := f.WriteAt(append(b, value...), 0)
		return err
	})
}

func (s *Store) locked(n name, flags int, use func(*os.File, []byte) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := s.file(n, flags)
	if err != nil {
		return err
	}
	if err := durable.Lock(f); err != nil {
		return err
	}
	value, err := s.read(f)
	if err == nil {
		err = use(f, value)
	}
	return errors.Join(err, durable.Unlock(f))
}

func (s *Store) read(f *os.File) ([]byte, error) {
	n, err := f.ReadAt(s.buf, 0)
	for ; err == nil; n, err = f.ReadAt(s.buf, 0) {
		s.buf = make([]byte, max(4<<10, 4*len(s.buf)))
	}
	if err != io.EOF {
		return nil, err
	}
	if n < headerSize || string(s.buf[:len(magic)]) != magic {
		return nil, nil
	}
	if v := s.buf[len(magic)]; v > version {
		return nil, fmt.Errorf("%s has format %d, from a newer pipecrawl; use that one, or another --state", f.Name(), v)
	}
	size, sum := binary.LittleEndian.Uint32(s.buf[4:]), binary.LittleEndian.Uint32(s.buf[8:])
	value := s.buf[headerSize:n]
	if int(size) > len(value) || crc32.ChecksumIEEE(value[:size]) != sum {
		return nil, nil
	}
	return value[:size], nil
}

func (s *Store) file(n name, flags int) (*os.File, error) {
	if f := s.open[n]; f != nil {
		return f, nil
	}
	if len(s.open) == maxOpen {
		if err := s.closeFiles(); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(s.dir, n.kind, fileName(n.key))
	f, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && flags&os.O_CREATE != 0 {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			f, err = os.OpenFile(path, os.O_RDWR|flags, 0o600)
		}
	}
	if err == nil {
		s.open[n] = f
	}
	return f, err
}

func (s *Store) closeFiles() (err error) {
	for _, f := range s.open {
		err = errors.Join(err, f.Close())
	}
	clear(s.open)
	return err
}

// fileName keeps a key legible where it can. Keys come from links, so ".." and a 300-byte host do occur.
func fileName(key string) string {
	if escaped := url.PathEscape(key); len(escaped) > 0 && len(escaped) <= 200 && escaped[0] != '.' {
		return escaped
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
}

// ScriptCache is where, within the state directory, render keeps scripts and
// styles: one answer a file, in gob. The number is the version of that format.
const ScriptCache = "render-1"
