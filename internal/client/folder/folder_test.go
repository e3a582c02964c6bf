package folder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const base = "https://docs.test/v2/"

// build makes a site whose files hold their own names, beside a file that is no part of it.
func build(t *testing.T) (*Folder, string) {
	dir := filepath.Join(t.TempDir(), "public")
	var err error
	for _, name := range []string{
		"index.html", "a.html", "dir/index.html", "old/index.htm", "both.html", "both/index.html", "bare/x.png",
		"sp ace/é?#%.html", "100%.html", ".git/x.html", "check/report.html", "../secret.html",
	} {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(name), 0o666))
	}
	for link, target := range map[string]string{"latest": "dir", "out.txt": "../secret.html", "up": "..", "dangling.html": "none"} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(dir, link)))
	}
	f, openErr := Open(dir, "docs.test/v2", "")
	if err = errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	return f, dir
}

func answer(f *Folder, url string) string {
	if !f.Holds(url) {
		return "elsewhere"
	}
	resp, err := f.Answer("GET", url)
	if errors.Is(err, ErrOutside) {
		return "outside"
	} else if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return strings.TrimSpace(fmt.Sprintf("%d %s%s", resp.StatusCode, resp.Header.Get("Location"), body))
}

func TestAnswersAsAStaticHost(t *testing.T) {
	f, _ := build(t)
	for target, want := range map[string]string{
		"": "200 index.html", "?q=1": "200 index.html", "a": "200 a.html", "a.html": "200 a.html", "a/": "301 https://docs.test/v2/a", "a.html/": "404",
		"dir": "301 " + base + "dir/", "dir?q": "301 " + base + "dir/?q", "dir/": "200 dir/index.html", "dir//index.html": "200 dir/index.html",
		"old/": "200 old/index.htm", "both": "200 both.html", "both/": "200 both/index.html", "bare/": "404",
		"A.html": "404", "Dir/": "404", "dir/Index.html": "404",
		"sp%20ace/%C3%A9%3F%23%25.html": "200 sp ace/é?#%.html", "100%.html": "200 100%.html",
		"latest/": "200 dir/index.html", "dangling.html": "404", "out.txt": "outside", "up/secret.html": "outside",
		"../secret.html": "404", "%2e%2e/secret.html": "404", "..%2fsecret.html": "404", "..%5csecret.html": "404",
		"dir%2Findex.html": "404", "%252e%252e/secret.html": "404", "a.html%00": "404",
	} {
		if got := answer(f, base+target); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
	for url, want := range map[string]string{
		"https://docs.test/v2": "301 " + base, "http://www.docs.test/v2/a": "301 " + base + "a",
		"https://docs.test/": "elsewhere", "https://docs.test/v22/": "elsewhere", "https://other.test/v2/": "elsewhere",
	} {
		if got := answer(f, url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestOpen(t *testing.T) {
	_, dir := build(t)
	for _, typed := range []string{base, base + "index.html", "https://docs.test/v2?x#y"} {
		if f, err := Open(dir, typed, ""); err != nil || f.URL() != base {
			t.Errorf("%s: %v, %v", typed, f, err)
		}
	}
	for _, name := range []string{"a.html", "typo"} {
		if _, err := Open(filepath.Join(dir, name), base, ""); err == nil || !strings.Contains(err.Error(), "not a directory") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOrphansAreFilesThatNoURLServed(t *testing.T) {
	f, dir := build(t)
	var got []string
	err := f.Orphans(filepath.Join(dir, "check"), func(note func(string) error) error {
		return errors.Join(note(base), note(base+"a"), note(base+"dir/index.html?q"), note(base+"old"), note("https://other.test/v2/both"))
	}, func(url string) error {
		if _, ok := f.File(url); !ok {
			t.Errorf("%s is not served", url)
		}
		got = append(got, strings.TrimPrefix(url, base))
		return nil
	})
	if want := "100%25.html both.html both/ old/ sp%20ace/%C3%A9%3F%23%25.html"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s; %v", got, want, err)
	}
}
