//go:build !linux

package fetch

import "golang.org/x/sys/unix"

func widenPipe(int) {}

// unread returns how many bytes lie in a pipe, which macOS gives as its size.
func unread(fd int) int {
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat) // 0 only lets the pipe fill
	return int(stat.Size)
}
