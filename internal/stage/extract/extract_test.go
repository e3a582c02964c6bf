package extract

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

type failer interface{ Fatal(...any) }

func must[T any](v T, err error) func(failer) T {
	return func(t failer) T {
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func defaults(t testing.TB) Options {
	return Options{Scope: must(new(weburl.ScopeOptions).Scope(nil))(t), Warn: t.Logf}
}

// run returns the links that go to standard output.
func run(t testing.TB, options Options, input []byte) []record.Record {
	var out bytes.Buffer
	if err := Run(t.Context(), record.Open(nil, bytes.NewReader(input), nil), &out, options); err != nil {
		t.Fatal(err)
	}
	return decodeAll(t, out.Bytes())
}

func decodeAll(t failer, lines []byte) (records []record.Record) {
	for line := range bytes.Lines(lines) {
		var r record.Record
		if err := r.Decode(bytes.TrimSpace(line)); err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func numberedPage(i, links int) []byte {
	return pageOf(fmt.Sprintf("%s/%d/", origin, i), numberedLinks(links)).Append(nil)
}

func TestOutputFollowsInput(t *testing.T) {
	var input []byte
	var want, got []string
	for i := range 300 {
		links := 1 + i%7*i%5*40
		input = append(input, numberedPage(i, links)...)
		if i%100 == 0 {
			input = pageOf(origin+"/large", strings.Repeat(" ", largePage)).Append(input)
		}
		for j := range links {
			want = append(want, fmt.Sprintf("%s/%d/%d", origin, i, j))
		}
	}
	for _, link := range run(t, defaults(t), input) {
		got = append(got, link.URL)
	}
	if !slices.Equal(got, want) {
		t.Error("the links are not those of the pages, in order")
	}
}

func TestNothingIsKeptBackAndAFailedWriteEndsTheWait(t *testing.T) {
	input, feed := io.Pipe()
	output, sink := io.Pipe()
	defer feed.Close()
	result := make(chan error)
	go func() { result <- Run(t.Context(), record.Open(nil, input, nil), sink, defaults(t)) }()

	must(feed.Write(numberedPage(0, 1)))(t)
	must(bufio.NewReader(output).ReadString('\n'))(t)
	output.Close()
	must(feed.Write(numberedPage(1, 1)))(t)
	if err := <-result; err == nil {
		t.Error("the failed write is not reported")
	}
}

// A kill leaves the bodies, the links and the pages written in that order, the last of them in part.
func TestResumingAfterAKillGivesTheSameFiles(t *testing.T) {
	options, dir := defaults(t), t.TempDir()
	options.Bodies, options.Links, options.Pages = filepath.Join(dir, "b"), filepath.Join(dir, "l"), filepath.Join(dir, "p")
	files := []string{options.Bodies, options.Links, options.Pages}
	snapshot := func() (content [3][]byte) {
		for i, file := range files {
			content[i] = must(os.ReadFile(file))(t)
		}
		return content
	}
	pages := [][]byte{numberedPage(0, 2), numberedPage(1, 0), numberedPage(2, 3)}
	after := [][3][]byte{{}}
	for _, page := range pages {
		run(t, options, page)
		after = append(after, snapshot())
	}

	rapid.Check(t, func(r *rapid.T) {
		page, torn := rapid.IntRange(0, len(pages)-1).Draw(r, "page"), rapid.IntRange(0, 2).Draw(r, "file")
		for i, file := range files {
			content := after[page][i]
			if whole := after[page+1][i]; i < torn {
				content = whole
			} else if i == torn && len(whole) > len(content) {
				content = whole[:rapid.IntRange(len(content), len(whole)-1).Draw(r, "size")]
			}
			if err := os.WriteFile(file, content, 0o666); err != nil {
				r.Fatal(err)
			}
		}
		run(t, options, bytes.Join(pages[page:], nil))
		if got := snapshot(); !slices.EqualFunc(got[:], after[len(pages)][:], bytes.Equal) {
			r.Fatalf("the files differ: %q", got)
		}
	})
}

func TestDamagedBodies(t *testing.T) {
	frame := new(framer).frame(pageOf(origin+"/", "text"), nil)
	frame[16] = 1
	changed := func(at int) []byte { return slices.Replace(slices.Clone(frame), at, at+1, frame[at]+1) }
	for name, c := range map[string]struct {
		content []byte
		size    int
		says    string
	}{
		"zeros after a power cut": {slices.Concat(frame, make([]byte, 100)), len(frame), ""},
		"a damaged frame":         {changed(labelSize + 5), 0, "lacks the bodies of the last 1 pages"},
		"a newer format":          {changed(12), len(frame), "version 2"},
		"another file":            {[]byte("notes"), 5, "left as it is"},
	} {
		path, said := filepath.Join(t.TempDir(), "bodies"), ""
		if err := os.WriteFile(path, c.content, 0o666); err != nil {
			t.Fatal(err)
		}
		if b, err := openBodies(path, 1, func(f string, args ...any) { said = fmt.Sprintf(f, args...) }); err != nil {
			said = err.Error()
		} else {
			b.file.Close()
		}
		if size := len(must(os.ReadFile(path))(t)); size != c.size || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("%s: %d bytes are left, and it says %q", name, size, said)
		}
	}
}
