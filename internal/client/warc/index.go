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
	"regexp"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

const (
	indexName  = "index.cdxj"
	indexTime  = "20060102150405"
	sortMemory = 16 << 20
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
	err = readIndex(dir, func(line []byte, c Capture) error {
		if !slices.Contains(paths, c.path) {
			return nil
		}
		indexed[c.path] = max(indexed[c.path], c.offset+c.length)
		return lines.Add(line, nil)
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
		return errors.Join(lines.Each(func(line, _ []byte) error {
			_, err := out.Write(line)
			return err
		}), out.Flush())
	})
}

// Captures visits what a directory's index lists, in its order.
func Captures(dir string, visit func(Capture) error) error {
	return readIndex(dir, func(_ []byte, c Capture) error { return visit(c) })
}

func readIndex(dir string, visit func(line []byte, c Capture) error) error {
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
		e := indexEntry{Method: http.MethodGet}
		parts := bytes.SplitN(line, []byte(" "), 3)
		if len(parts) < 3 || json.Unmarshal(parts[2], &e) != nil {
			return fmt.Errorf("%s:%d: not a line of the index; remove the file, and it is made anew", f.Name(), number)
		}
		c := Capture{URL: e.URL, Method: e.Method, Status: e.Status, Media: e.Mime, path: filepath.Join(dir, e.Filename), offset: e.Offset, length: e.Length}
		c.Date, _ = time.Parse(indexTime, string(parts[1]))
		if err := visit(line, c); err != nil {
			return err
		}
	}
}

func (c Capture) indexLine() []byte {
	e := indexEntry{URL: c.URL, Mime: c.Media, Status: c.Status, Length: c.length, Offset: c.offset, Filename: filepath.Base(c.path)}
	_, e.Digest, _ = strings.Cut(c.digest, ":")
	if c.revisit {
		e.Mime = "warc/revisit"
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

var www = regexp.MustCompile(`^www\d*\.`)

// surt returns the key by which replay tools look a URL up: lower case, the host backwards, and the query sorted.
func surt(url string, moreParameters []string) string {
	url = strings.ToLower(url)
	name := weburl.Hostname(url)
	labels := strings.Split(www.ReplaceAllString(name, ""), ".")
	slices.Reverse(labels)
	_, port, _ := strings.Cut(strings.TrimPrefix(weburl.Host(url), "["), name)
	path, query, _ := strings.Cut(weburl.Target(url), "?")
	key := strings.Join(labels, ",") + strings.TrimPrefix(port, "]") + ")" + path
	if query != "" {
		moreParameters = append(moreParameters, strings.Split(query, "&")...)
	}
	slices.Sort(moreParameters)
	if len(moreParameters) > 0 {
		key += "?" + strings.Join(moreParameters, "&")
	}
	return key
}
