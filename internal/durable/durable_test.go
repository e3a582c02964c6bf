package durable_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"pipecrawl/internal/durable"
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

func TestEarlierWriterCannotCommitTheLaterOnesHalf(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	earlier, err1 := durable.Create(path, 0o666)
	later, err2 := durable.Create(path, 0o666)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	if earlier.Commit() == nil {
		t.Error("the earlier writer committed")
	}
	earlier.Discard()
	_, _ = later.WriteString("later")
	if err := later.Commit(); err != nil {
		t.Error(err)
	}
	holdsOnly(t, path, "later")
}
