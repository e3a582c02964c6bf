package driver

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
)

// A tally counts the complete lines of a file that may be growing.
type tally struct {
	lines  int
	errors int   // lines with an error, or a status of 400 or more
	end    int64 // where to go on counting
}

// countLines counts from an offset. A missing file is an empty one.
func countLines(path string, from int64) (tally, error) {
	t := tally{end: from}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	defer func() { _ = f.Close() }() // only read from

	lines := bufio.NewScanner(io.NewSectionReader(f, from, math.MaxInt64-from))
	lines.Buffer(nil, math.MaxInt)
	lines.Split(completeLines)
	for lines.Scan() {
		t.lines++
		t.end += int64(len(lines.Bytes())) + 1
		if failed(lines.Bytes()) {
			t.errors++
		}
	}
	return t, lines.Err()
}

func completeLines(data []byte, _ bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i], nil
	}
	return 0, nil, nil
}

func failed(page []byte) bool {
	_, status, answered := bytes.Cut(page, []byte(`,"status":`))
	return answered && bytes.Compare(status, []byte("4")) > 0 || bytes.Contains(page, []byte(`,"error":"`))
}
