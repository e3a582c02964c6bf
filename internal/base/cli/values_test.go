package cli_test

import (
	"os/exec"
	"testing"
	"time"

	"pipecrawl/internal/base/cli"
)

func TestDuration(t *testing.T) {
	var d time.Duration
	for text, want := range map[string]time.Duration{"500ms": time.Second / 2, "0.5": time.Second / 2, "30": 30 * time.Second,
		"9m": 9 * time.Minute, "7d": 7 * 24 * time.Hour, "1d12h": 36 * time.Hour, "0": 0} {
		if err := cli.Duration(&d).Set(text); err != nil || d != want {
			t.Errorf("%s: got %v, %v", text, d, err)
		}
	}
	for _, text := range []string{"", "soon", "-1", "1e30", "NaN", "99999999d"} {
		if cli.Duration(&d).Set(text) == nil {
			t.Errorf("%q passed for %v", text, d)
		}
	}
}

func TestSize(t *testing.T) {
	var n int64
	for text, want := range map[string]int64{"64MiB": 64 << 20, "1GB": 1e9, "512": 512, "1.5 KiB": 1536} {
		if err := cli.Size(&n).Set(text); err != nil || n != want {
			t.Errorf("%s: got %d, %v", text, n, err)
		}
	}
	for _, text := range []string{"", "0", "-1", "lots", "99EiB"} {
		if cli.Size(&n).Set(text) == nil {
			t.Errorf("%q passed for %d", text, n)
		}
	}
}

func TestShellWordSurvivesTheShell(t *testing.T) {
	for _, word := range []string{"crawls/a.test:8080", "", "a b", "it's", "a$(false)b", "~", "a*", "a\nb"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+cli.ShellWord(word)).Output()
		if err != nil || string(out) != "["+word+"]" {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}
