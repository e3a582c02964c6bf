package warc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// The errors for an answer that a Replay does not have, or not whole.
var (
	ErrAbsent = errors.New("the archive has no answer for this URL")
	ErrCut    = errors.New("the archive has only the start of this answer")
)

// A Replay finds the answers to requests in WARC files. It is safe for concurrent use.
//
// Its table is a sorted set from a request, or a body's digest, to the number of a file (4 bytes),
// an offset in that (8) and the kind of record (1). Its name is a sum of the files' names, sizes and times,
// and its note is what to add to ErrAbsent.
type Replay struct {
	paths      []string
	sum, state string

	mu     sync.Mutex
	table  *sortedset.Set
	finder *sortedset.Finder
	damage string
}

// NewReplay takes a WARC file, a directory of them, or a crawl directory. It reads
// them at the first request, and keeps its table under state for later processes, unless that is "".
func NewReplay(path, state string) (*Replay, error) {
	r := &Replay{paths: []string{path}, state: state}
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if info.IsDir() {
		if r.paths, err = filesIn(path, filepath.Join(path, crawldir.Archive)); err != nil {
			return nil, err
		}
	}
	if len(r.paths) == 0 {
		return nil, cli.Usagef("%s holds no WARC file; a crawl has them only with --warc", path)
	}
	sum := sha256.New()
	for _, path := range r.paths {
		info, err := statArchive(path)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(sum, info.Name(), info.Size(), info.ModTime().UnixNano())
	}
	r.sum = fmt.Sprintf("%x", sum.Sum(nil))
	return r, nil
}

func filesIn(dirs ...string) (paths []string, _ error) {
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(entry.Name(), openSuffix), ".gz"), ".warc") {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths, nil
}

// statArchive refuses a file that does not start as an archive.
func statArchive(path string) (os.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if _, _, err := newReader(f, 0).next(Capture{}); err != nil && !strings.HasSuffix(path, openSuffix) {
		return nil, fmt.Errorf("%s is no WARC file that can be read: %w", path, unexpected(err))
	}
	return f.Stat()
}

// Close releases the table.
func (r *Replay) Close() {
	if r.table != nil {
		r.table.Close()
	}
}

// Answer returns the best answer to a request for a canonical URL, or ErrAbsent. Its body may end in ErrCut.
func (r *Replay) Answer(ctx context.Context, method, url string, body []byte) (*http.Response, error) {
	c := Capture{URL: url, Method: method}
	if method != http.MethodGet {
		c.requestDigest = digestOf(bytes.NewReader(body))
	}
	kind, err := r.find(ctx, c.key(), &c)
	if err != nil {
		return nil, err
	} else if kind != isRevisit {
		return c.Open()
	}
	return r.revisited(ctx, c)
}

// What a place in the table holds.
const (
	isResponse byte = iota
	isRevisit
)

// revisited returns the head of a revisit, with the body that has its digest or else the URL that it refers to.
func (r *Replay) revisited(ctx context.Context, c Capture) (*http.Response, error) {
	c, err := c.reread()
	if err != nil {
		return nil, err
	}
	original := Capture{Method: http.MethodGet}
	original.URL, _ = weburl.Parse(c.refersTo) // else no key has it
	kind, err := r.find(ctx, digestKey(c.digest), &original)
	if errors.Is(err, ErrAbsent) {
		kind, err = r.find(ctx, original.key(), &original)
	}
	if err != nil || kind == isRevisit {
		return nil, cmp.Or(err, ErrAbsent)
	}
	head, err := c.Open()
	if err != nil {
		return nil, err
	}
	_ = head.Body.Close() // only read from
	resp, err := original.Open()
	if err == nil && head.StatusCode != http.StatusNotModified {
		head.Header["Content-Encoding"], head.Header["Content-Length"] = resp.Header["Content-Encoding"], resp.Header["Content-Length"]
		resp.StatusCode, resp.Header = head.StatusCode, head.Header
	}
	return resp, err
}

func digestKey(digest string) []byte { return []byte("digest " + digest) }

// find gives a capture the place under a key.
func (r *Replay) find(ctx context.Context, key []byte, c *Capture) (kind byte, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.table == nil {
		if err := r.openTable(ctx); err != nil {
			return 0, err
		}
	}
	place, found, err := r.finder.Get(key)
	if !found {
		return 0, cmp.Or(err, fmt.Errorf("%w%s", ErrAbsent, r.damage))
	}
	c.path, c.offset = r.paths[binary.BigEndian.Uint32(place)], int64(binary.BigEndian.Uint64(place[4:]))
	return place[12], nil
}

// key is the same however a crawler has escaped the URL.
func (c Capture) key() []byte {
	return []byte(weburl.Strict(c.URL) + " " + c.Method + " " + c.requestDigest)
}

func (r *Replay) openTable(ctx context.Context) (err error) {
	parent := r.state
	if parent == "" {
		if parent, err = os.MkdirTemp("", "pipecrawl-replay-*"); err != nil {
			return err
		}
		defer os.RemoveAll(parent) // the open table outlasts its name
	}
	dir := filepath.Join(parent, "replay-2", r.sum[:16])
	if err := r.buildTable(ctx, dir); err != nil {
		return err
	}
	if r.table, err = sortedset.Open(dir, ""); err != nil {
		return err
	}
	r.finder = r.table.Finder()
	return json.Unmarshal(r.table.Note, &r.damage)
}

func (r *Replay) buildTable(ctx context.Context, dir string) error {
	batch, err := sortedset.Begin(ctx, dir, "")
	if err != nil {
		return err
	}
	defer batch.Close()
	if built, err := sortedset.ReadNote(dir); err != nil || len(built) > 0 && string(built) != "null" {
		return err
	}
	sorter := sortedset.NewSorter(sortMemory, dir)
	defer sorter.Close()
	damage := ""
	for number, path := range r.paths {
		end, err := scan(path, 0, func(c Capture) (err error) {
			c.URL, err = weburl.Parse(c.URL)
			if err != nil || c.addsNothing() {
				return nil
			}
			place := append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(number)), uint64(c.offset)), isResponse)
			add := func(key []byte) error { return sorter.Add(append(append(key, 0), c.rank(place)...), place) }
			if c.revisit {
				place[len(place)-1] = isRevisit
			} else if c.digest != "" {
				err = add(digestKey(c.digest))
			}
			return errors.Join(err, ctx.Err(), add(c.key()))
		})
		if errors.Is(err, io.ErrUnexpectedEOF) {
			damage = fmt.Sprintf("; %s is cut short after byte %d", filepath.Base(path), end)
		} else if err != nil {
			return err
		}
	}
	var last []byte
	err = sorter.Each(func(ranked, place []byte) error {
		key, _, _ := bytes.Cut(ranked, []byte{0})
		if bytes.Equal(key, last) {
			return nil
		}
		last = append(last[:0], key...)
		return batch.Add(key, place)
	})
	if err != nil {
		return err
	}
	note, _ := json.Marshal(damage) // a string
	return batch.Commit(note)
}

// addsNothing is true of a part of a page, and of an answer which says only that the page is as before.
func (c Capture) addsNothing() bool {
	if original, err := weburl.Parse(c.refersTo); c.revisit && err == nil && original != c.URL {
		return false
	}
	return c.revisit && c.digest == "" || c.Status == http.StatusNotModified || c.Status == http.StatusPartialContent
}

// rank sorts first the newest answer that says something of the page: one that
// is no temporary failure, no part of a page and no test of the host. Else any newest.
func (c Capture) rank(place []byte) []byte {
	rank := []byte{1}
	if c.check || c.cut && c.Status/100 == 2 || c.Status >= http.StatusInternalServerError || c.Status == http.StatusTooManyRequests {
		rank[0] = 0
	}
	rank = append(binary.BigEndian.AppendUint64(rank, uint64(max(0, c.Date.UnixMilli()))), place...)
	for i := range rank {
		rank[i] = ^rank[i]
	}
	return rank
}
