package durable

import (
	"bufio"
	"os"

	"golang.org/x/sys/unix"
)

// A Mapped is a scratch file that is first written and then read as memory,
// which the system can take back when it runs short.
type Mapped struct {
	Bytes []byte // all that was appended, after Map

	file *os.File
	out  *bufio.Writer
	size int
}

// NewMapped returns an empty one. An empty dir is the system's.
func NewMapped(dir string) (*Mapped, error) {
	file, err := Scratch(dir)
	return &Mapped{file: file, out: bufio.NewWriter(file)}, err
}

// Append returns where data will start in Bytes.
func (m *Mapped) Append(data []byte) (start int, err error) {
	start, m.size = m.size, m.size+len(data)
	_, err = m.out.Write(data)
	return start, err
}

// Map ends the appending.
func (m *Mapped) Map() (err error) {
	if err = m.out.Flush(); err == nil && m.size > 0 {
		m.Bytes, err = unix.Mmap(int(m.file.Fd()), 0, m.size, unix.PROT_READ, unix.MAP_SHARED)
	}
	return err
}

// Close gives back the disk space. Bytes must not be touched after it.
func (m *Mapped) Close() {
	_, _ = unix.Munmap(m.Bytes), m.file.Close() // only scratch space
}
