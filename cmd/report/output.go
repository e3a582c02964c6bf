package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/durable"
)

func outFlag(env cli.Env, otherwise string) *string {
	return env.Flags.StringP("out", "o", "", "write to `FILE` (default: "+otherwise+")")
}

// outFile returns where a file goes: to --out, else into the one crawl's directory.
func outFile(out string, crawls []*report.Crawl, name string) (string, error) {
	if out == "" && len(crawls) > 1 {
		return "", cli.Usagef("several crawls make one %s; say where with --out FILE", name)
	}
	return cmp.Or(out, crawls[0].Path(name)), nil
}

// wouldReplace reports whether --out names an open file, by whatever path or link.
func wouldReplace(out string, f *os.File) bool {
	target, err := os.Stat(out)
	if err != nil || out == "-" || !target.Mode().IsRegular() {
		return false
	}
	info, err := f.Stat()
	return err == nil && os.SameFile(info, target)
}

// output writes a report, which may be sent on and so shows no token of a URL.
func output(env cli.Env, path string, write func(io.Writer) error) error {
	return exactOutput(env, path, func(w io.Writer) error {
		lines := &masking{to: w}
		err := write(lines)
		return errors.Join(err, lines.flush(len(lines.rest)))
	})
}

// masking hands on whole lines, since a write may end within a URL.
type masking struct {
	to   io.Writer
	rest []byte
}

func (w *masking) Write(p []byte) (int, error) {
	w.rest = append(w.rest, p...)
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		return len(p), w.flush(len(w.rest) - len(p) + end + 1)
	}
	return len(p), nil
}

func (w *masking) flush(n int) error {
	_, err := io.WriteString(w.to, weburl.Mask(string(w.rest[:n])))
	w.rest = append(w.rest[:0], w.rest[n:]...)
	return err
}

// exactOutput replaces the file at path with what write gives, or sends that to standard output.
// A closed pipe does not stop write, since a command's exit code depends on all that it finds.
func exactOutput(env cli.Env, path string, write func(io.Writer) error) error {
	writeAll := func(w io.Writer) error { return write(&untilClosed{w}) }
	if path == "" || path == "-" {
		return writeAll(env.Stdout)
	}
	return durable.WriteOutput(path, writeAll)
}

// untilClosed discards what is written once the reader of a pipe has gone.
type untilClosed struct{ to io.Writer }

func (w *untilClosed) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.to = io.Discard
		return len(p), nil
	}
	return n, err
}
