package main

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// Each transcript's directory "site" is served as $SITE.
func TestTranscripts(t *testing.T) {
	testbin.Transcripts(t, func(env *testscript.Env) error {
		env.Setenv("SITE", testsite.Serve(t, http.FileServer(http.Dir(filepath.Join(env.WorkDir, "site")))).URL)
		return nil
	})
}
