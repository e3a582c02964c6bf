package sitemap

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/result"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func input(lines []string) *record.Reader {
	return record.Open(nil, strings.NewReader(strings.Join(lines, "\n")), nil)
}

func write(in *record.Reader, dir string, format Format, warn Warn) error {
	r, err := ResultOf(in)
	if err != nil {
		return err
	}
	defer r.Close()
	return Write(r, dir, format, warn)
}

func numbered(format string, n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

func glob(dir, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	return paths
}

func content(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func validate(t *testing.T, schema string, files ...string) {
	t.Helper()
	testbin.Need(t, "xmllint")
	args := append([]string{"--noout", "--nonet", "--schema", testbin.Shared(t, "sitemaps-xsd/"+schema)}, files...)
	if out, err := exec.Command("xmllint", args...).CombinedOutput(); err != nil {
		t.Errorf("xmllint: %v\n%.2000s", err, out)
	}
}

func TestSplitsAtFiftyThousand(t *testing.T) {
	dir, urls := t.TempDir(), numbered("https://example.test/%d", maxFileEntries+1)
	check(t, write(input(urls), dir, Format{}, t.Errorf))
	parts := glob(dir, "sitemap-*")
	if len(parts) != 2 || strings.Count(content(t, parts[0]), "<url>") != maxFileEntries {
		t.Fatalf("parts: %q", parts)
	}
	check(t, write(input(urls[1:]), dir, Format{}, t.Errorf))
	if left := glob(dir, "*"); len(left) != 2 {
		t.Errorf("with URLs for one file: %q", left)
	}
}

func TestSplitsAtFiftyMebibytes(t *testing.T) {
	dir := t.TempDir()
	urls := numbered("https://example.test/%d?"+strings.Repeat("&", 2000), 5500) // five times that in XML
	check(t, write(input(urls), dir, Format{}, t.Errorf))
	parts := glob(dir, "sitemap-*")
	if len(parts) != 2 {
		t.Fatalf("parts: %q", parts)
	}
	if size := len(content(t, parts[0])); size > maxFileSize || size < maxFileSize-11_000 {
		t.Errorf("the first part has %d bytes", size)
	}
}

func TestOddURLsPassTheSchema(t *testing.T) {
	urls := []string{
		"http://[::1]:8080/a[1]", "http://a.b/", "http://bücher.example.test/é?é", "http://a{b}`'\".test/", "http://a_b.test/",
		"http://example.test/" + strings.Repeat("a", result.MaxLength-len("http://example.test/")),
		"http://example.test/" + strings.Repeat("|", 1000),
		`{"url":"http://example.test/dated","status":200,"type":"text/html","modified":"2024-05-06T10:00:00Z"}`,
		`{"url":"http://example.test/misdated","status":200,"type":"text/html","modified":"0000-01-01T00:00:00Z"}`,
	}
	for c := '!'; c <= '~'; c++ {
		urls = append(urls, fmt.Sprintf("http://example.test/a%[1]cz?%[1]c", c))
	}
	dir, warning := t.TempDir(), ""
	check(t, write(input(urls), dir, Format{}, func(f string, args ...any) { warning += fmt.Sprintf(f, args...) }))
	if !strings.Contains(warning, "leaves out 2 URLs") {
		t.Errorf("warning: %q", warning)
	}
	validate(t, "sitemap.xsd", glob(dir, "sitemap-*")...)
	validate(t, "siteindex.xsd", filepath.Join(dir, "sitemap.xml"))
}

func TestSweepsWhatAKilledRunLeft(t *testing.T) {
	dir, killed := t.TempDir(), t.TempDir()
	check(t, write(input([]string{"example.test/old"}), killed, Format{Gzip: true}, t.Errorf))
	left := glob(killed, "sitemap-*")[0]
	check(t, os.Rename(left, filepath.Join(dir, filepath.Base(left))))
	for _, name := range []string{".sitemap.xml.tmp", "sitemap-00001-00000000.xml", "sitemap-news.xml"} {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	check(t, write(input([]string{"example.test/new"}), dir, Format{}, t.Errorf))
	want := []string{"sitemap-00001-00000000.xml", "sitemap-news.xml", "sitemap.xml", "urls.txt"}
	if got := glob(dir, "*"); !slices.EqualFunc(got, want, strings.HasSuffix) {
		t.Errorf("files: %q", got)
	}
}

func TestTwoWritersTakeTurns(t *testing.T) {
	dir := t.TempDir()
	var writers errgroup.Group
	for i := range 4 {
		urls := numbered(fmt.Sprintf("https://host%%d.test/%d", i), 3)
		writers.Go(func() error { return write(input(urls), dir, Format{}, t.Errorf) })
	}
	check(t, writers.Wait())
	c := counter{dir: dir}
	if c.count(filepath.Join(dir, "sitemap.xml")); c.urls != 3 || len(glob(dir, "sitemap-*")) != 3 {
		t.Errorf("%d URLs, %v, in %q", c.urls, c.err, glob(dir, "*"))
	}
}

// A strict XML parser and ours both read back what was written.
func FuzzWrittenURLReadsBack(f *testing.F) {
	f.Add("50%-off|[x]?a=1&amp;b='<é>'%zz%4")
	f.Fuzz(func(t *testing.T, target string) {
		url, err := weburl.Parse("http://example.test/" + target)
		if err != nil {
			return
		}
		loc := weburl.Strict(url)
		text := urlsetStart + "<url><loc>" + escapeXML(loc) + "</loc></url>" + urlsetEnd
		var strict struct {
			Loc string `xml:"url>loc"`
		}
		check(t, xml.Unmarshal([]byte(text), &strict))
		if ours := describe(strings.NewReader(text)); strict.Loc != loc || ours != loc+"\n" || weburl.Strict(loc) != loc {
			t.Errorf("%q reads back as %q and %q", loc, strict.Loc, ours)
		}
	})
}
