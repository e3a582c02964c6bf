package warc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// add archives a page whose body is its URL.
func add(w *Writer, url string) error {
	x, err := w.Begin()
	if err != nil {
		return err
	}
	x.Method, x.URL, x.Date, x.Status, x.Header = "GET", url, time.Now(), 200, http.Header{}
	_, _ = io.WriteString(&x.Body, url)
	return w.Write(x)
}

// indexed finishes a directory, and returns the bodies that its index leads to.
func indexed(t *testing.T, dir string) (bodies []string) {
	t.Helper()
	must(t, Finish(t.Context(), dir))
	must(t, Captures(dir, func(c Capture) error {
		resp, err := c.Open()
		if err != nil {
			return err
		}
		body, err := io.ReadAll(resp.Body)
		bodies = append(bodies, string(body))
		return errors.Join(err, resp.Body.Close())
	}))
	return bodies
}

func TestKillAtAnyByteLeavesWholeExchanges(t *testing.T) {
	for _, name := range []string{"a.warc.gz", "a.warc"} {
		path := filepath.Join(t.TempDir(), name)
		w := NewWriter(path)
		must(t, add(w, "http://a.test/1"))
		first := int(w.size)
		must(t, errors.Join(add(w, "http://a.test/2"), w.Close()))
		whole, err := os.ReadFile(path)
		must(t, err)
		for size := first; size < len(whole); size += 1 + min(36, (len(whole)-size)/8) {
			must(t, errors.Join(os.Remove(path), os.WriteFile(path+openSuffix, whole[:size], 0o666), repair(path)))
			if got, err := os.ReadFile(path); !slices.Equal(got, whole[:first]) {
				t.Fatalf("%s, killed at %d: %d bytes are left, want %d; %v", name, size, len(got), first, err)
			}
		}
	}
}

func TestWritersShareADirectory(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for round := range 2 {
		var writers sync.WaitGroup
		for i := range 3 {
			urls := make([]string, 8)
			for j := range urls {
				urls[j] = fmt.Sprintf("http://a.test/%d/%d/%d", j, i, round)
			}
			want = append(want, urls...)
			writers.Go(func() {
				w := NewWriter(dir)
				w.maxSize = 3000
				for _, url := range urls {
					_ = add(w, url) // Close reports it
				}
				if err := w.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		slices.Sort(want)
		if got := indexed(t, dir); !slices.Equal(got, want) {
			t.Fatalf("the index leads to\n%v, want\n%v", got, want)
		}
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"+ownSuffix))
	if len(files) < 6 || len(files) > 20 {
		t.Errorf("%d files for 48 exchanges, of which about five fill one", len(files))
	}
	must(t, os.Remove(files[0]))
	if got := indexed(t, dir); len(got) >= len(want) {
		t.Error("the index keeps a file that was removed")
	}
}

func TestFilesThatAreNotOurs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "urls.txt")
	must(t, os.WriteFile(path, []byte("http://a.test/\n"), 0o666))
	if err := add(NewWriter(path), "http://a.test/"); err == nil || !strings.Contains(err.Error(), "no WARC file") {
		t.Errorf("writing to a list: %v", err)
	}
	if _, err := NewReplay(path, ""); err == nil || !strings.Contains(err.Error(), "no WARC file") {
		t.Errorf("replaying a list: %v", err)
	}
	if left, _ := filepath.Glob(path + "*"); len(left) != 1 {
		t.Errorf("left %v", left)
	}
	first := NewWriter(path + ".warc.gz")
	must(t, add(first, "http://a.test/"))
	if err := add(NewWriter(path+".warc.gz"), "http://a.test/"); !errors.Is(err, errInUse) {
		t.Errorf("a second writer: %v", err)
	}
	must(t, first.Close())
}

func TestReplayKeepsItsTableUntilTheArchiveChanges(t *testing.T) {
	dir, state := t.TempDir(), t.TempDir()
	for i, url := range []string{"http://a.test/a|b", "", "http://a.test/a%7Cb"} {
		if w := NewWriter(dir); url != "" {
			must(t, errors.Join(add(w, url), w.Close()))
		}
		r, err := NewReplay(dir, state)
		must(t, err)
		resp, err := r.Answer(t.Context(), "GET", "http://a.test/a|b", nil)
		must(t, err)
		body, err := io.ReadAll(resp.Body)
		must(t, errors.Join(err, resp.Body.Close()))
		r.Close()
		if tables, _ := filepath.Glob(filepath.Join(state, "*", "*")); len(tables) != 1+i/2 || string(body) != cmp.Or(url, "http://a.test/a|b") {
			t.Errorf("run %d: body %s, tables %v", i, body, tables)
		}
	}
}

func TestSURT(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.Example.com/A?z=1&a=2": "com,example)/a?a=2&z=1",
		"http://a.test/docs/":               "test,a)/docs",
		"http://a.test/a%2Cb//%C3%A9%2520":  "test,a)/a,b/%c3%a9%20",
		"http://a.test/?a-b=1&a=2":          "test,a)/?a=2&a-b=1",
		"http://127.0.0.1:8080/":            "1,0,0,127:8080)/",
	} {
		if got := surt(url, nil); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestReplayNamesAFileThatIsCutShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.warc.gz")
	w := NewWriter(path)
	must(t, errors.Join(add(w, "http://a.test/1"), add(w, "http://a.test/2"), w.Close(), os.Truncate(path, w.size-20)))
	r, err := NewReplay(path, "")
	must(t, err)
	defer r.Close()
	resp, err := r.Answer(t.Context(), "GET", "http://a.test/1", nil)
	must(t, err)
	must(t, resp.Body.Close())
	if _, err := r.Answer(t.Context(), "GET", "http://a.test/2", nil); !errors.Is(err, ErrAbsent) || !strings.Contains(err.Error(), "a.warc.gz is cut short") {
		t.Errorf("got %v", err)
	}
}

func TestARevisitIsIndexedAsItsPage(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	must(t, add(w, "http://a.test/"))
	x, err := w.Begin()
	must(t, err)
	x.Method, x.URL, x.Date, x.Status, x.Header = "GET", "http://a.test/", time.Now().Add(time.Hour), 304, http.Header{"Etag": {"1"}}
	must(t, errors.Join(w.Write(x), w.Close(), Finish(t.Context(), dir), Finish(t.Context(), dir)))
	var all []Capture
	must(t, Captures(dir, func(c Capture) error { all = append(all, c); return nil }))
	if len(all) != 2 || !all[1].revisit || all[1].digest != all[0].digest || all[1].Status != 200 {
		t.Fatalf("the index has %+v", all)
	}
	f, err := os.Open(all[1].path)
	must(t, err)
	defer f.Close()
	if r := newReader(f, all[1].offset); r.begin() != nil || r.block.N != 0 {
		t.Errorf("the revisit has a block of %d bytes", r.block.N)
	}
}

func TestReplayOfOtherProgramsArchives(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	var file bytes.Buffer
	records := [][]string{
		{"/first", "response", ok + "\r\npage", "WARC-Payload-Digest", "sha1:A"},
		{"/by-url", "revisit", ok + "Content-Length: 4\r\n\r\n", "WARC-Refers-To-Target-URI", "http://a.test/first"},
		{"/by-digest", "revisit", ok + "\r\n", "WARC-Payload-Digest", "sha1:A"},
		{"/empty", "revisit", "", "WARC-Refers-To-Target-URI", "<http://a.test/first>"},
		{"/joined", "response", ok + "Transfer-Encoding: chunked\r\n\r\npage"},
		{"/chunks", "response", ok + "Transfer-Encoding: chunked\r\n\r\n4\r\npage\r\n0\r\n\r\n"},
		{"/h2", "response", "HTTP/2 200\r\ncontent-type: text/html\r\n\r\npage"},
		{"/hints", "response", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + "\r\npage"},
	}
	for _, r := range records {
		must(t, writeRecord(&file, false, r[1], newID(), time.Now(), strings.NewReader(r[2]), int64(len(r[2])), append(r[3:], "WARC-Target-URI", "http://a.test"+r[0])...))
	}
	path := filepath.Join(t.TempDir(), "other.warc")
	must(t, os.WriteFile(path, file.Bytes(), 0o666))
	replay, err := NewReplay(path, "")
	must(t, err)
	defer replay.Close()
	for _, r := range records {
		resp, err := replay.Answer(t.Context(), "GET", "http://a.test"+r[0], nil)
		must(t, err)
		body, err := io.ReadAll(resp.Body)
		if errors.Join(err, resp.Body.Close()) != nil || resp.StatusCode != 200 || resp.Header.Get("Content-Type") != "text/html" || string(body) != "page" {
			t.Errorf("%s: %d %v %q, %v", r[0], resp.StatusCode, resp.Header, body, err)
		}
	}
}
