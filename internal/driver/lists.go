package driver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"pipecrawl/internal/record"
)

// writeInput writes what the coming step reads. It needs no sync: the next run would write it again.
func (c *Crawl) writeInput(fill func(io.Writer) error) error {
	f, err := os.Create(c.dir.Path(inputFile))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	return errors.Join(err, f.Close())
}

// copyLines copies the first n lines of a file, or all if n is negative.
func copyLines(w io.Writer, path string, n int) error {
	r := record.OpenFiles(path)
	defer r.Close()
	for ; n != 0; n-- {
		line, err := r.Line()
		if err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s\n", line.Text); err != nil {
			return err
		}
	}
	return nil
}

func asLines(lines []string) []byte {
	if len(lines) == 0 {
		return nil
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// touch sees that a file exists, opening it with the further flags given.
func touch(path string, flags int, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, perm)
	if err != nil {
		return err
	}
	return f.Close()
}
