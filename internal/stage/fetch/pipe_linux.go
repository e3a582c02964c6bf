package fetch

import "golang.org/x/sys/unix"

// widenPipe lets a large page pass in one piece. A pipe that cannot grow is only slower.
func widenPipe(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 1<<20) }

// unread returns how many bytes lie in a pipe.
func unread(fd int) int {
	n, _ := unix.IoctlGetUint32(fd, unix.TIOCINQ) // FIONREAD
	return int(n)
}
