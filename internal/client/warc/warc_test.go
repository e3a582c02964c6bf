package warc

import (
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
