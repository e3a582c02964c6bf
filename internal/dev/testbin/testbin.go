// Package testbin gives tests the real binaries, and runs transcripts against them.
package testbin

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"
)

// Root is the top of the checkout. A test starts in its package's directory.
func Root() string { return root }

var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

var build = sync.OnceValue(func() error {
	dir := filepath.Join(Root(), "bin")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock")) // packages are tested side by side
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if out, err := exec.Command(filepath.Join(Root(), "scripts", "build")).CombinedOutput(); err != nil {
		return fmt.Errorf("scripts/build: %w\n%s", err, out)
	}
	return nil
})

// Dir builds the tools, once, and returns the directory that holds them.
func Dir(t testing.TB) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(Root(), "bin")
}

// Shared returns the path of public test data, which lies beside the checkout
// in shared/data, or calls Lack.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		Lack(t, "the public test data: %v", err)
	}
	return path
}

// Transcripts runs each testdata/*.txtar with the tools and scripts on PATH.
// Setup may start servers and name them in variables. Besides testscript's
// commands there is "exits CODE PROGRAM ARG...".
func Transcripts(t *testing.T, setup func(*testscript.Env) error) {
	path := Dir(t) + ":" + filepath.Join(Root(), "scripts") + ":" + os.Getenv("PATH")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", path)
			if setup == nil {
				return nil
			}
			return setup(env)
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
