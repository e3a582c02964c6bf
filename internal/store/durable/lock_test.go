package durable

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestLockLastsWhileAProcessHasTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	expect := func(lock func(*os.File) error, want error) *os.File {
		t.Helper()
		f, err := OpenLocked(path, os.O_RDWR|os.O_CREATE, lock)
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
		t.Cleanup(func() { _ = f.Close() })
		return f
	}
	held := expect(TryLock, nil)
	child := exec.CommandContext(t.Context(), "cat")
	child.ExtraFiles = []*os.File{held}
	input, err := child.StdinPipe()
	if err := errors.Join(err, child.Start(), held.Close()); err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	expect(TryLock, ErrLocked)
	expect(LockUntil(ended), context.Canceled)

	_ = input.Close()
	if err := errors.Join(Unlock(expect(Lock, nil)), child.Wait()); err != nil {
		t.Fatal(err)
	}
	expect(LockUntil(ended), nil)
}
