package hoststate

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"syscall"
)

// A presence shows other processes that this one runs: it locks one byte, at
// its ID, of a file that all share. The kernel drops the lock however the
// process ends, and unlike a process ID it means the same after a reboot.
type presence struct {
	running *os.File
	id      int64
}

func (p *presence) register(path string) (err error) {
	if p.running, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	p.id = 1 + rand.Int64N(1<<31-2)
	if err := syscall.FcntlFlock(p.running.Fd(), syscall.F_SETLK, byteAt(p.id)); err != nil {
		return errors.Join(&fs.PathError{Op: "lock", Path: path, Err: err}, p.running.Close())
	}
	return nil
}

func byteAt(id int64) *syscall.Flock_t {
	return &syscall.Flock_t{Type: syscall.F_WRLCK, Start: id, Len: 1}
}

// ID names this process among those that share the directory. It is never 0.
func (p *presence) ID() int64 { return p.id }

// Running reports whether another process with that ID still has the directory open.
func (p *presence) Running(id int64) bool {
	lock := byteAt(id)
	return syscall.FcntlFlock(p.running.Fd(), syscall.F_GETLK, lock) == nil && lock.Type != syscall.F_UNLCK
}
