package durable_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pipecrawl/internal/store/durable"
)

func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(text) != want || len(files) != 1 {
		t.Errorf("got %q among %v, error %v; want only %q", text, files, err, want)
	}
}

func TestFailedWriteKeepsTheOldContent(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "file"), errors.New("no more")
	err := errors.Join(durable.WriteFile(path, []byte("old"), 0o666), durable.Write(path, 0o666, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	}))
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	holdsOnly(t, path, "old")
}

func TestWritersOfOnePathTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(durable.TempName(path), []byte("left by a kill"), 0o666); err != nil {
		t.Fatal(err)
	}
	whole := strings.Repeat("x", 200_000)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			err := durable.WriteFile(path, []byte(whole), 0o666)
			if text, _ := os.ReadFile(path); err != nil || string(text) != whole {
				t.Errorf("%d bytes, error %v", len(text), err)
			}
		})
	}
	writers.Wait()
	holdsOnly(t, path, whole)
}
