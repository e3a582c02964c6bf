package warc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

const (
	indexName   = "index.cdxj"
	indexTime   = "20060102150405"
	revisitType = "warc/revisit"
	sortMemory  = 16 << 20
)

// An indexEntry is the JSON in a line of the index, which is: key, time, entry.
type indexEntry struct {
	URL      string `json:"url"`
	Mime     string `json:"mime,omitempty"`
	Status   int    `json:"status,string"`
	Digest   string `json:"digest,omitempty"`
	Length   int64  `json:"length,string"`
	Offset   int64  `json:"offset,string"`
	Filename string `json:"filename"`
	Method   string `json:"method,omitempty"`
	Partial  bool   `json:"partial,omitempty"`
}

// Finish repairs what killed writers have left in a directory, and brings its
// CDXJ index up to date. It reads only the records that the index lacks.
func Finish(ctx context.Context, dir string) error {
	paths, err := repairAll(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	lines := sortedset.NewSorter(sortMemory, dir)
	defer lines.Close()
	indexed := map[string]int64{}
	err = Captures(dir, func(c Capture) error {
		if !slices.Contains(paths, c.path) {
			return nil
		}
		indexed[c.path] = max(indexed[c.path], c.offset+c.length)
		return lines.Add(c.indexLine(), nil)
	})
	if err != nil {
		return err
	}
	for _, path := range paths {
		_, err := scan(path, indexed[path], func(c Capture) error { return errors.Join(ctx.Err(), lines.Add(c.indexLine(), nil)) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // one that is being written waits for the next time
			return err
		}
	}
	return durable.Write(filepath.Join(dir, indexName), 0o666, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		var page Capture
		return errors.Join(lines.Each(func(line, _ []byte) error {
			// Replay tools find the page of a revisit by its digest, and else take the nearest in time, which may be a later one.
			c, _ := parseIndexLine(dir, line) // it was just made
			if c.Status/100 == 2 && !c.revisit && !c.cut {
				page = c
			} else if c.revisit && c.digest == "" && c.URL == page.URL {
				c.digest, c.Status = page.digest, page.Status
			}
			_, err := out.Write(c.indexLine())
			return err
		}), out.Flush())
	})
}

// Captures visits what a directory's index lists, in its order.
func Captures(dir string, visit func(Capture) error) error {
	f, err := os.Open(filepath.Join(dir, indexName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	for in, number := bufio.NewReader(f), 1; ; number++ {
		line, err := in.ReadBytes('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		c, ok := parseIndexLine(dir, line)
		if !ok {
			return fmt.Errorf("%s:%d: not a line of the index; remove the file, and it is made anew", f.Name(), number)
		}
		if err := visit(c); err != nil {
			return err
		}
	}
}

func parseIndexLine(dir string, line []byte) (c Capture, ok bool) {
	e := indexEntry{Method: http.MethodGet}
	parts := bytes.SplitN(line, []byte(" "), 3)
	if len(parts) < 3 || json.Unmarshal(parts[2], &e) != nil {
		return c, false
	}
	c = Capture{URL: e.URL, Method: e.Method, Status: e.Status, Media: e.Mime, path: filepath.Join(dir, e.Filename), offset: e.Offset, length: e.Length}
	c.revisit, c.cut, c.digest = e.Mime == revisitType, e.Partial, e.Digest
	c.Date, _ = time.Parse(indexTime, string(parts[1]))
	return c, true
}

func (c Capture) indexLine() []byte {
	e := indexEntry{URL: c.URL, Mime: c.Media, Status: c.Status, Length: c.length, Offset: c.offset, Filename: filepath.Base(c.path)}
	e.Digest, e.Partial = c.digest[strings.IndexByte(c.digest, ':')+1:], c.cut
	if c.revisit {
		e.Mime = revisitType
	}
	var more []string
	if c.Method != http.MethodGet {
		e.Method, more = c.Method, []string{"__wb_method=" + strings.ToLower(c.Method)}
	}
	line := bytes.NewBufferString(surt(c.URL, more) + " " + c.Date.UTC().Format(indexTime) + " ")
	out := json.NewEncoder(line)
	out.SetEscapeHTML(false)
	_ = out.Encode(e) // strings and numbers, to memory
	return line.Bytes()
}
