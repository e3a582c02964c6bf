package dedupe

import (
	"os"
	"runtime/debug"
	"testing"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // thousands of batches, each with fresh buffers, would keep the collector busy
	os.Exit(m.Run())
}
