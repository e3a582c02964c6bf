package record

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func readAll(in io.Reader) (urls, skipped []string, err error) {
	err = Open(nil, in, func(err error) { skipped = append(skipped, err.Error()) }).Each(func(r *Record) error {
		urls = append(urls, r.URL)
		return nil
	})
	return urls, skipped, err
}

func compressed(text string) (gz, zst string) {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String(), string(zstd.EncodeTo(nil, []byte(text)))
}

func TestAListAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	const clean = "https://a.test/\nhttps://b.test/é\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	gz, zst := compressed(clean)
	for name, list := range map[string]string{
		"no last newline":    strings.TrimSpace(clean),
		"Windows":            "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"carriage returns":   strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":             utf16,
		"joined with cat":    "\uFEFFa.test\n\uFEFFb.test/é\n",
		"typed":              "# mine\n\n  A.TEST \t\n\n\"HTTPS://b.test/é\"\n \n",
		"records":            "\uFEFF{\"url\":\"a.test\"}\r\n {\"url\": \"https://b.test/\\u00e9#x\"}",
		"a record and a URL": "{\"url\":\"a.test\"}\nb.test/é",
		"gzip":               gz,
		"zstd":               zst,
		"skippable zstd":     "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zst,
	} {
		urls, skipped, err := readAll(iotest.OneByteReader(strings.NewReader(list)))
		if fmt.Sprint(urls) != "[https://a.test/ https://b.test/%C3%A9]" || skipped != nil || err != nil {
			t.Errorf("%s: got %q, %q, %v", name, urls, skipped, err)
		}
	}
}

func TestMalformedLinesAreNamedAndPassedOver(t *testing.T) {
	urls, skipped, err := readAll(strings.NewReader("url\r\n\r\n{\"depth\":1}\n{\"url\":\"a.test\",\"depth\":\"1\"}\n{\"url\":\"a.test\",\"depth\":-1}\nb.test\n{\"url\":\"a"))
	if fmt.Sprint(urls) != "[https://b.test/]" || len(skipped) != 5 || err != nil {
		t.Fatalf("got %q, %q, %v", urls, skipped, err)
	}
	for i, want := range []string{`stdin:1: "url" is not a URL`, `stdin:3: the record has no "url"`, `stdin:4: bad JSON: field "depth"`, `stdin:5: "depth"`, "stdin:7: bad JSON"} {
		if !strings.HasPrefix(skipped[i], want) {
			t.Errorf("got %q, want %q", skipped[i], want)
		}
	}
}

func TestACutArchiveIsAnError(t *testing.T) {
	gz, zst := compressed(strings.Repeat("{\"url\":\"a.test\"}\n", 100))
	for _, archive := range []string{gz, zst} {
		for _, size := range []int{4, 12, len(archive) - 5} {
			if _, _, err := readAll(strings.NewReader(archive[:size])); err == nil {
				t.Errorf("%q reads without an error", archive[:size])
			}
		}
	}
}

func TestLongLines(t *testing.T) {
	long := Record{URL: "https://a.test/", Body: bytes.Repeat([]byte("x"), 2*mostBuffer+1)}
	in := []io.Reader{bytes.NewReader(long.Append(nil))}
	for range MaxLine/len(long.Body) + 1 {
		in = append(in, bytes.NewReader(long.Body))
	}
	urls, skipped, err := readAll(io.MultiReader(append(in, strings.NewReader("\nb.test\n"))...))
	if fmt.Sprint(urls, skipped, err) != "[https://a.test/ https://b.test/] [stdin:2: the line is longer than 100 MiB; line skipped] <nil>" {
		t.Errorf("got %q, %q, %v", urls, skipped, err)
	}
}

func TestABodyTooLongForALineIsCut(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out)
	if err := w.Write(&Record{URL: "a", Body: make([]byte, MaxLine/longestEscape+1)}); err != nil || w.Flush() != nil {
		t.Fatal(err)
	}
	if out.Len() > MaxLine || !bytes.HasPrefix(out.Bytes(), []byte(`{"url":"a","depth":0,"truncated":true,"body":"\u0000`)) {
		t.Errorf("%d bytes: %.80s", out.Len(), out.Bytes())
	}
}
