package testbin

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A tool's race report goes to a file, PREFIX.PID, since a test may discard the
// tool's standard error, or kill it, or expect it to fail. Each test binary has
// its own prefix.
var (
	raceDir      = filepath.Join(root, ".cache", "race")
	reportPrefix = "report-" + rand.Text()
	reported     sync.Map // by file name
)

var buildRace = sync.OnceValue(func() error {
	// By default every process sleeps for a second as it exits.
	options := fmt.Sprintf(`%s atexit_sleep_ms=0 log_path="%s"`, os.Getenv("GORACE"), filepath.Join(raceDir, reportPrefix))
	if err := os.Setenv("GORACE", options); err != nil {
		return err
	}
	return build(raceDir, "--race")
})

func raceTools(t testing.TB) string {
	t.Helper()
	if err := buildRace(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { failOnNewReports(t) })
	return raceDir
}

func failOnNewReports(t testing.TB) {
	entries, err := os.ReadDir(raceDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), reportPrefix) {
			continue
		}
		if _, old := reported.LoadOrStore(entry.Name(), true); !old {
			path := filepath.Join(raceDir, entry.Name())
			text, _ := os.ReadFile(path) // that the file exists is the failure
			t.Errorf("a tool had a data race, in this test or a parallel one; from %s:\n%s", path, text)
		}
	}
}
