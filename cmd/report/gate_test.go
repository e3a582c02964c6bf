package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// crawlFolder crawls a folder whose home page has that body.
func crawlFolder(t *testing.T, body string, options ...string) (dir string) {
	t.Helper()
	root, dir := t.TempDir(), filepath.Join(t.TempDir(), "crawl")
	if err := os.WriteFile(filepath.Join(root, "index.html"), []byte("<title>Home</title>"+body), 0o666); err != nil {
		t.Fatal(err)
	}
	succeed(t, "crawl", append(options, "--quiet", "--root", root, "-d", dir, "https://site.test/")...)
	return dir
}

// exitOnClosedPipe runs report with a standard output that nobody reads.
func exitOnClosedPipe(t *testing.T, args ...string) int {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = w.Close() }()
	_ = r.Close()
	cmd := exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "report"), args...)
	cmd.Stdout, cmd.Stderr = w, t.Output()
	_ = cmd.Run() // the exit code tells
	return cmd.ProcessState.ExitCode()
}

func TestAClosedPipeKeepsTheExitCode(t *testing.T) {
	var links strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&links, "<a href=/gone-%d>Gone</a>\n", i)
	}
	sound, dead := crawlFolder(t, "Text"), crawlFolder(t, links.String())
	unfinished := crawlFolder(t, "<a href=/gone>Gone</a>", "--step")
	for want, commands := range map[int][][]string{
		0:  {{"audit", "--fail-on", "none", dead}, {"graph", dead}},
		4:  {{"audit", dead}, {"audit", "--format", "text", dead}, {"broken", dead}, {"diff", "--fail-on", "broken", sound, dead}},
		75: {{"audit", dead, unfinished}, {"broken", dead, unfinished}},
	} {
		for _, args := range commands {
			if got := exitOnClosedPipe(t, args...); got != want {
				t.Errorf("%q: exit code %d, want %d", args, got, want)
			}
		}
	}
}

func TestOptionsThatWouldHideFindingsAreWrongUsage(t *testing.T) {
	dir := crawlFolder(t, "<a href=/gone>Gone</a>")
	for _, args := range [][]string{
		{"audit", "--ignore", ""}, {"broken", "--ignore", ""}, {"audit", "--ignore", "/old/|"}, {"broken", "--ignore", "^"},
		{"audit", "--ignore", "@"}, {"audit", "--check", ""},
	} {
		if out, code := run(t, "report", append(args, dir)...); code != 2 || out != "" {
			t.Errorf("%q: exit code %d, and %q", args, code, out)
		}
	}
}

func TestOutDoesNotReplaceTheBaseline(t *testing.T) {
	dir, files := crawlFolder(t, "<a href=/gone>Gone</a>"), t.TempDir()
	baseline := filepath.Join(files, "known")
	succeed(t, "report", "audit", "--fail-on", "none", "--out", baseline, dir)
	known := read(t, baseline)
	if err := os.Symlink("known", filepath.Join(files, "symbolic")); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(baseline, filepath.Join(files, "hard")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"known", "./known", "symbolic", "hard"} {
		if _, code := run(t, "report", "audit", "--baseline", baseline, "--out", files+"/"+name, dir); code != 2 || read(t, baseline) != known {
			t.Errorf("--out %s: exit code %d, and the baseline holds %q", name, code, read(t, baseline))
		}
	}
	succeed(t, "report", "audit", "--baseline", baseline, "--out", filepath.Join(files, "new"), dir)
}

// Without crawl.db these commands build a database that lacks most outbound links.
func TestReportsAreTheSameWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	const links = `<a href="https://far.test/a">Far</a> <img src="http://far.test/b.png"> <a href="http://localhost:4000/">Draft</a>
		<a href="http://127.0.0.2/">Other</a> <a href="https://shop.site.test/">Shop</a> <a href="https://[x/">Invalid</a> <a href="/gone">Gone</a>`
	for name, dir := range map[string]string{
		"folder":    crawlFolder(t, links, "--audit"),
		"all far":   crawlFolder(t, `<a href="https://far.test/a">Far</a>`),
		"unchecked": crawl(t, "fernhill.example", testsite.Faults()),
		"checked":   crawl(t, "fernhill.example", testsite.Faults(), "--check-external"),
	} {
		outputs := func() (all []string) {
			for _, args := range [][]string{{"audit", "--format", "text"}, {"audit"}, {"broken"}, {"pages"}, {"sections"}} {
				out, code := run(t, "report", append(args, dir)...)
				all = append(all, fmt.Sprint(args, " exits ", code, ":\n", out))
			}
			return all
		}
		want := outputs()
		if name == "folder" {
			contains(t, "the audit", want[0], "link-to-localhost", "mixed-content", "broken-link", "--check-external")
		}
		if err := os.Remove(filepath.Join(dir, "crawl.db")); err != nil {
			t.Fatal(err)
		}
		for i, got := range outputs() {
			if got != want[i] {
				t.Errorf("%s: without crawl.db, %s\nwith it, %s", name, got, want[i])
			}
		}
	}
}
