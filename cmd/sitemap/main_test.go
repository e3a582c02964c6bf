package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// Each transcript's directory "site" is served as $SITE, which also stands for itself in the files there.
func TestTranscripts(t *testing.T) {
	testbin.Transcripts(t, func(env *testscript.Env) error {
		mux := http.NewServeMux()
		mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			text, err := os.ReadFile(filepath.Join(env.WorkDir, "site", r.URL.Path))
			if err != nil {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write(bytes.ReplaceAll(text, []byte("$SITE"), []byte("http://"+r.Host)))
		})
		mux.HandleFunc("/busy.xml", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		mux.HandleFunc("/members.txt", func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "secret" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = fmt.Fprintf(w, "http://%s/member\n", r.Host)
		})
		url := testsite.Serve(t, mux).URL
		env.Setenv("SITE", url)
		env.Setenv("HOST", strings.TrimPrefix(url, "http://"))
		return nil
	})
}
