package fetch

import (
	"context"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// mostUnread is how many records may lie in the pipe of a run that can be
	// resumed. A kill loses them, and a pipe has room for hundreds of small ones.
	mostUnread = 12
	leastRoom  = 8 << 20 // for a body as it is written, under a small --max-body
)

// An output writes records at once, and whole. Its lock also lets only one
// body at a time be decoded and quoted, which for a large one takes much memory.
type output struct {
	file        *os.File
	fd          int
	limitUnread bool
	wrote       atomic.Bool

	mu         sync.Mutex
	line, body []byte
	ends       [mostUnread]int64 // in the output, of the last writes, oldest first
	read       int64             // how much of it had left the pipe when that was last asked
}

// newOutput calls gone as soon as a pipe has lost its reader.
func newOutput(ctx context.Context, file *os.File, resumable bool, gone func(error)) *output {
	o := &output{file: file, fd: int(file.Fd())}
	if info, err := file.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		o.limitUnread = resumable
		widenPipe(o.fd)
		go o.watch(ctx, gone)
	}
	return o
}

// is reports whether the output goes to the file at path.
func (o *output) is(path string) bool {
	mine, err := o.file.Stat()
	other, missing := os.Stat(path)
	return err == nil && missing == nil && mine.Mode().IsRegular() && os.SameFile(mine, other)
}

func (o *output) watch(ctx context.Context, gone func(error)) {
	for fds := []unix.PollFd{{Fd: int32(o.fd)}}; ctx.Err() == nil; {
		if n, err := unix.Poll(fds, 1000); n > 0 && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			gone(&fs.PathError{Op: "write", Path: o.file.Name(), Err: syscall.EPIPE})
			return
		} else if n > 0 || err != nil && err != unix.EINTR {
			return // the next write will tell
		}
	}
}

// emit writes the records of some pages together.
func (r *run) emit(ctx context.Context, chain []*page) error {
	o := r.out
	o.mu.Lock()
	defer o.mu.Unlock()
	o.line = o.line[:0]
	for _, p := range chain {
		if err := r.attachBody(p); err != nil {
			return err
		}
		o.line, p.Body = p.Append(o.line), nil
	}
	return o.write(ctx, o.line)
}

// attachBody needs the output's lock, whose memory it uses.
func (r *run) attachBody(p *page) error {
	if p.body == nil || p.body.size() == 0 {
		return nil
	}
	o, room := r.out, min(max(r.bodies.limit*3/2, leastRoom), mostBody)
	raw, err := r.bodies.whole(p.body, &o.body)
	if err != nil {
		return err
	}
	var cut bool
	p.Body, p.Charset, cut = decode(raw, p.Type, p.label, room)
	p.Truncated = p.Truncated || cut
	// Grow at once, since each step leaves a copy behind; and with make, whose memory costs nothing until it is written.
	if size := len(o.line) + room + 1<<20; len(raw) > largeBody && cap(o.line) < size {
		o.line = append(make([]byte, 0, size), o.line...)
	}
	return nil
}

// write needs the lock.
func (o *output) write(ctx context.Context, lines []byte) error {
	for wait := 100 * time.Microsecond; o.limitUnread && o.crowded(); wait = min(2*wait, 10*time.Millisecond) {
		time.Sleep(wait)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	copy(o.ends[:], o.ends[1:])
	o.ends[mostUnread-1] += int64(len(lines))
	_, err := o.file.Write(lines)
	o.wrote.Store(true)
	return err
}

// crowded reports whether the oldest of the last writes is still in the pipe.
func (o *output) crowded() bool {
	if o.ends[0] > o.read {
		o.read = o.ends[mostUnread-1] - int64(unread(o.fd))
	}
	return o.ends[0] > o.read
}
