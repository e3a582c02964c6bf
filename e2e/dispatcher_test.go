package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestAdviceNamesACommandThatTheUserHas(t *testing.T) {
	t.Parallel()
	site, bin, dir := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", "/gone")}), t.TempDir(), t.TempDir()
	must(t, os.Symlink(filepath.Join(testbin.Dir(t), "pipecrawl"), filepath.Join(bin, "pipecrawl")))
	must(t, os.WriteFile(filepath.Join(bin, "report"), []byte("#!/bin/sh\nexit 9\n"), 0o755))
	pipecrawl := func(args ...string) *run {
		return start(t, "env", append([]string{"PATH=" + bin + ":/usr/bin:/bin:/usr/local/go/bin", "pipecrawl"}, args...)...)
	}
	pipecrawl("crawl", "-d", dir, site.URL).exits(0).says("pipecrawl report broken " + dir)
	pipecrawl("report", "broken", dir).exits(4).says("/gone")
	pipecrawl("help", "sitemap", "read").exits(0).says("Usage: pipecrawl sitemap read", "| pipecrawl fetch")
	pipecrawl("fetch", "--dealy").exits(2).says("see pipecrawl fetch --help")
	pipecrawl().exits(0).says("The jobs")
	pipecrawl("../bin/sh").exits(2)
	start(t, "env", "PATH=/usr/bin:/bin", filepath.Join(testbin.Dir(t), "report"), "summary", dir).exits(0).says(testbin.Dir(t) + "/report broken")
}

func TestCompletions(t *testing.T) {
	t.Parallel()
	for shell, ask := range map[string]string{
		"bash": `source "$0"; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pipecrawl; echo "${COMPREPLY[@]}"`,
		"zsh":  `compdef() { :; }; compadd() { print -- ${(M)@:#$PREFIX*}; }; source $0; words=(${=1}); CURRENT=$#words; PREFIX=$words[-1]; _pipecrawl`,
		"fish": `source $argv[1]; complete -C $argv[2] | cut -f1`,
	} {
		t.Run(shell, func(t *testing.T) {
			testbin.Need(t, shell)
			file := filepath.Join(t.TempDir(), "completions")
			must(t, os.WriteFile(file, start(t, filepath.Join(testbin.Dir(t), "pipecrawl"), "completion", shell).exits(0).stdout.Bytes(), 0o666))
			for typed, want := range map[string]string{"vis": "visits", "report au": "audit", "report audit dir --basel": "--baseline", "crawl -q --max-p": "--max-pages"} {
				if got := start(t, "env", "HOME="+t.TempDir(), shell, "-c", ask, file, "pipecrawl "+typed).exits(0).stdout.String(); strings.TrimSpace(got) != want {
					t.Errorf("%s gives %q, want %s", typed, got, want)
				}
			}
		})
	}
}

func TestOptionsFile(t *testing.T) {
	t.Parallel()
	site := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", "/a", "/b", "/c"), "/a": testsite.Page("A"), "/b": testsite.Page("B"), "/c": testsite.Page("C")})
	file, dir := filepath.Join(t.TempDir(), "options"), t.TempDir()
	with := func(text string, args ...string) *run {
		must(t, os.WriteFile(file, []byte(text), 0o666))
		return crawl(t, dir, append(args, "--options", file)...)
	}
	saved := "\uFEFF# Ours\r\n\r\n  --exclude /a   # old\r\n\t--exclude='/b'\r\n--title Tea & cake: it's #1 \r\n--compress #small\r\n" + site.URL + "\r\n"
	with(saved).exits(0)
	if got := read(t, dir, "urls.txt"); got != site.URL+"/\n"+site.URL+"/c\n" || !strings.Contains(read(t, dir, "options/saved.json"), `cake: it's"`) {
		t.Errorf("urls.txt has\n%s", got)
	}
	with(saved, "--fresh", "--exclude", "/c").exits(0)
	if got := read(t, dir, "urls.txt"); strings.Count(got, "\n") != 3 || strings.Contains(got, "/c") {
		t.Errorf("the command line has not won:\n%s", got)
	}
	with("--fresh\n--exclude=false\n").exits(0).says("4 internal URLs")
	for line, want := range map[string]string{
		"--max-pagse 3": "did you mean --max-pages", "--max-pages many": "whole number", "--audit --assets": "one option a line", "--title": "needs a value", "audit": "starts with --",
	} {
		with("# Ours\n\n"+line).exits(2).says(file+":3: ", want)
	}
}
