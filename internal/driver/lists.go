package driver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// writeInput writes what the coming step reads.
func (c *Crawl) writeInput(fill func(io.Writer) error) error {
	return durable.Write(c.dir.Path(crawldir.NextInput), 0o666, fill)
}

// copyLines copies the first n lines of a file, or all if n is negative. An error of w shows when it is flushed.
func copyLines(w io.Writer, path string, n int) error {
	return eachLine(path, 0, func(line []byte) {
		if n != 0 {
			n--
			_, _ = fmt.Fprintf(w, "%s\n", line)
		}
	})
}

func asLines(lines []string) []byte {
	if len(lines) == 0 {
		return nil
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// touch sees that a file exists.
func touch(path string, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, perm)
	if err != nil {
		return err
	}
	return f.Close()
}

// eachLine visits the complete lines of a file that may be growing, from an offset. A missing file is an empty one.
func eachLine(path string, from int64, visit func([]byte)) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only read from
	lines := bufio.NewScanner(io.NewSectionReader(f, from, math.MaxInt64-from))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	for lines.Scan() {
		visit(lines.Bytes())
	}
	return lines.Err()
}

func countLines(path string) (n int, err error) {
	err = eachLine(path, 0, func([]byte) { n++ })
	return n, err
}
