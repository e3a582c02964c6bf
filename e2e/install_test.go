package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

var installed = []string{"crawl", "crawl-many", "crawldir", "dedupe", "extract", "fetch", "pipecrawl", "render", "report", "scrape", "sitemap", "visits"}

// openDir is a temporary directory that another user can reach and write to, with a space in its path.
func openDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "pipecrawl test")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o777))
	return dir
}

// asStranger runs a command as an ordinary user with a bare environment.
func asStranger(t *testing.T, path string, command ...string) *run {
	t.Helper()
	command = append([]string{"env", "-i", "PATH=" + path}, command...)
	if os.Getuid() == 0 {
		testbin.Need(t, "setpriv")
		command = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, command...)
	}
	return start(t, command[0], command[1:]...)
}

// crawlsInFull checks that the crawl and crawl-many in bin give every output.
func crawlsInFull(t *testing.T, bin, path string) {
	t.Helper()
	site, dir := testsite.Serve(t, testsite.NewMaze(30, 1)), openDir(t)
	one, sites := filepath.Join(dir, "one"), filepath.Join(dir, "sites.txt")
	must(t, os.WriteFile(sites, []byte(site.URL), 0o644))
	asStranger(t, path, filepath.Join(bin, "crawl"), "-d", one, site.URL).exits(0)
	asStranger(t, path, filepath.Join(bin, "crawl-many"), "-d", filepath.Join(dir, "many"), sites).exits(0)
	sameResult(t, one, crawled(t, site.URL))
	for _, name := range []string{"one/crawl.db", "one/report.html", "many/report.html"} {
		if !exists(dir, name) {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestInstallOutlivesItsCheckout(t *testing.T) {
	t.Parallel()
	checkout, prefix := t.TempDir(), openDir(t)
	for _, name := range []string{"cmd", "internal", "scripts", "go.mod", "go.sum"} {
		start(t, "cp", "-R", filepath.Join(testbin.Root(), name), checkout).exits(0)
	}
	start(t, filepath.Join(checkout, "scripts", "install"), prefix).exits(0)
	must(t, os.RemoveAll(checkout))
	crawlsInFull(t, filepath.Join(prefix, "bin"), "/usr/bin:/bin")
}

func TestInstallLeavesOtherProgramsAlone(t *testing.T) {
	t.Parallel()
	const theirs = "#!/bin/sh\necho another program; exit 9\n"
	prefix, install := openDir(t), filepath.Join(testbin.Root(), "scripts", "install")
	foreign := []string{"bin/fetch", "bin/extract", "share/man/man1/fetch.1", "share/man/man1/extract.1.gz"}
	for _, name := range foreign {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(prefix, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(prefix, name), []byte(theirs), 0o755))
	}
	must(t, os.Symlink("nowhere", filepath.Join(prefix, "bin", "render")))
	testbin.Product(t)
	start(t, install, prefix).exits(0).says(foreign...).says("bin/render", "libexec/pipecrawl/fetch")

	must(t, os.WriteFile(filepath.Join(prefix, "libexec", "pipecrawl", "dedupe"), []byte("an older version"), 0o755))
	if again := start(t, install, prefix).exits(0); strings.Count(again.stderr.String(), "left ") != len(foreign)+1 {
		t.Errorf("an upgrade takes its own files for another's:\n%s", &again.stderr)
	}
	for _, name := range foreign {
		if read(t, prefix, name) != theirs {
			t.Errorf("%s was replaced", name)
		}
	}
	crawlsInFull(t, filepath.Join(prefix, "bin"), filepath.Join(prefix, "bin")+":/usr/bin:/bin")
}

func TestManualPages(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "man")
	testbin.Product(t)
	prefix := t.TempDir()
	start(t, filepath.Join(testbin.Root(), "scripts", "install"), prefix).exits(0)
	word := regexp.MustCompile(`--[a-z-]+|\w+`)
	for _, command := range append([]string{"sitemap read", "sitemap publish", "report broken", "report similar"}, installed...) {
		words := strings.Fields(command)
		man := start(t, "env", "LC_ALL=C", "MANWIDTH=80", "man", "--warnings", "-M", filepath.Join(prefix, "share", "man"), words[0]).exits(0)
		if man.stderr.Len() > 0 {
			t.Errorf("man %s: %s", words[0], &man.stderr)
		}
		help := start(t, filepath.Join(prefix, "bin", words[0]), append(words[1:], "--help")...).exits(0).stdout.String()
		help = strings.NewReplacer("Usage:", "", "Options:", "", "Examples:", "", "[=true|false]", "").Replace(help)
		man.says(word.FindAllString(help, -1)...)
	}
}

func TestArchiveWorksWhereItIsUnpacked(t *testing.T) {
	t.Parallel()
	testbin.Product(t)
	out, dir, prefix := t.TempDir(), openDir(t), openDir(t)
	archive := start(t, filepath.Join(testbin.Root(), "scripts", "dist"), "-o", out, "--no-packages", runtime.GOOS+"/"+runtime.GOARCH).exits(0).stdout.String()
	start(t, "tar", "-xzf", strings.TrimSpace(archive), "-C", dir).exits(0)
	unpacked := glob(t, dir, "*")[0]
	crawlsInFull(t, filepath.Join(unpacked, "bin"), "/usr/bin:/bin")

	asStranger(t, "/usr/bin:/bin", filepath.Join(unpacked, "scripts", "install"), prefix).exits(0)
	must(t, os.RemoveAll(unpacked))
	for _, name := range installed {
		asStranger(t, "/usr/bin:/bin", filepath.Join(prefix, "bin", name), "--version").exits(0).says(name + " (pipecrawl)")
		if !exists(prefix, "share", "man", "man1", name+".1") {
			t.Errorf("%s has no manual page", name)
		}
	}
}
