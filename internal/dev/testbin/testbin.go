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

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/store/durable"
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

// build runs scripts/build, which fills dir.
func build(dir string, args ...string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// Packages are tested side by side.
	lock, err := durable.OpenLocked(filepath.Join(dir, ".lock"), os.O_RDWR|os.O_CREATE, durable.Lock)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if out, err := exec.Command(filepath.Join(root, "scripts", "build"), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("scripts/build: %w\n%s", err, out)
	}
	return nil
}

var (
	productDir   = filepath.Join(root, "bin")
	buildProduct = sync.OnceValue(func() error { return build(productDir) })
)

// Product builds the tools as users get them, once, and returns their directory.
// The scripts in the checkout run these.
func Product(t testing.TB) string {
	t.Helper()
	if err := buildProduct(); err != nil {
		t.Fatal(err)
	}
	return productDir
}

// Dir returns the directory of the tools that a test should run: Product, or
// under -race a build with the race detector, whose reports fail the test.
func Dir(t testing.TB) string {
	t.Helper()
	if race {
		return raceTools(t)
	}
	return Product(t)
}

// Scripts returns the directory of the crawl and crawl-many that run the tools of Dir.
func Scripts(t testing.TB) string {
	t.Helper()
	if dir := Dir(t); race {
		return dir
	}
	return filepath.Join(root, "scripts")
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
	path := Dir(t) + ":" + Scripts(t) + ":" + os.Getenv("PATH")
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
