package testbin

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Lack ends a test that needs something which this machine does not have. The
// test skips, except in CI, which must have everything.
func Lack(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("CI lacks " + fmt.Sprintf(format, args...))
	}
	t.Skip("this machine lacks " + fmt.Sprintf(format, args...))
}

// Need calls Lack unless each program is on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lack(t, "%s, which scripts/test installs", program)
		}
	}
}
