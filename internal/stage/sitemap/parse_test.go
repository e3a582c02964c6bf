package sitemap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// describe parses a sitemap into the notation of testdata/forms.txtar.
func describe(r io.Reader) string {
	var b strings.Builder
	err := parse(r, func(e entry) error {
		if e.child {
			e.lastmod = "child"
		}
		b.WriteString(strings.TrimSpace(e.loc+" "+e.lastmod) + "\n")
		return nil
	})
	if err != nil {
		b.WriteString(err.Error() + "\n")
	}
	return b.String()
}

func zip(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func forms(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/forms.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestForms(t *testing.T) {
	files := forms(t)
	for i := 0; i < len(files); i += 2 {
		text, want := files[i].Data, string(files[i+1].Data)
		wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
		for how, data := range map[string][]byte{
			"plain":         text,
			"with a mark":   append([]byte("\uFEFF"), text...),
			"with CRLF":     bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")),
			"in UTF-16":     wide,
			"gzipped":       zip(text),
			"gzipped twice": zip(zip(text)),
		} {
			if got := describe(iotest.OneByteReader(bytes.NewReader(data))); got != want {
				t.Errorf("%s, %s:\n%swant:\n%s", files[i].Name, how, got, want)
			}
		}
	}
}

func TestBytesThatXMLForbids(t *testing.T) {
	const rest = "</loc></url><url><loc>/later</loc></url></urlset>"
	for text, want := range map[string]string{
		"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/caf\xe9": "/café\n/later\n",
		"<?xml version='1.0' encoding='UTF-16'?><urlset><url><loc>/café":        "/café\n/later\n",
		"<urlset><url><news:title>\x00\x0b\xff < 3</news:title><loc>/a":         "/a\n/later\n",
	} {
		if got := describe(strings.NewReader(text + rest)); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestBrokenStreamGivesOnlyWholeURLs(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("http://example.test/a\nhttp://example.test/ha"), iotest.ErrReader(errors.New("reset")))
	if got := describe(broken); got != "http://example.test/a\nreset\n" {
		t.Errorf("got %q", got)
	}
}

func TestBombs(t *testing.T) {
	const start = "<urlset><url><loc>/a</loc></url>"
	repeat := func(s string, size int) []byte { // gzip members may follow one another
		return bytes.Repeat(zip(bytes.Repeat([]byte(s), 1<<20/len(s))), size>>20+2)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"one text": {append(zip([]byte(start+"<url><loc>")), repeat("a", maxToken)...), "/a\n" + errLongToken.Error()},
		"one line": {append(zip([]byte("http://a/\n")), repeat("a", maxToken)...), "http://a/\n" + errLongLine.Error()},
		"layers":   {zip(zip(zip(zip([]byte(start))))), "gzipped more than 3 times"},
	} {
		if got := describe(bytes.NewReader(c.data)); got != c.want+"\n" {
			t.Errorf("%s: got %.200q", name, got)
		}
	}
	plain, err := gunzip(bytes.NewReader(zip(repeat(" ", maxReadSize))))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := io.Copy(io.Discard, plain); n != maxReadSize || err != errTooLarge {
		t.Errorf("read %d bytes, then %v", n, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range forms(f) {
		f.Add(file.Data)
	}
	f.Add(zip([]byte("http://example.test/")))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole := describe(bytes.NewReader(data))
		if dripped := describe(iotest.OneByteReader(bytes.NewReader(data))); whole != dripped {
			t.Errorf("whole: %q\na byte at a time: %q", whole, dripped)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte(urlsetStart)
	for i := range maxFileEntries {
		text = fmt.Appendf(text, "<url><loc>https://example.test/articles/%d</loc><lastmod>2024-05-06</lastmod></url>\n", i)
	}
	text = append(text, urlsetEnd...)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if err := parse(bytes.NewReader(text), func(entry) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
