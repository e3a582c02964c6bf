package transport

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

func TestReplayGivesWhatWasArchived(t *testing.T) {
	long := strings.Repeat("0123456789", 100_000)
	mux := http.NewServeMux()
	mux.HandleFunc("/zipped", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Set-Cookie", "sid=secret")
		z := gzip.NewWriter(w)
		_, _ = io.WriteString(z, "text")
		w.(http.Flusher).Flush()
		_ = z.Close()
	})
	mux.HandleFunc("/long/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, long) })
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	mux.HandleFunc("/status", func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.Header.Get("X-Status"))
		w.WriteHeader(status)
	})
	site, archive := testsite.Serve(t, mux), filepath.Join(t.TempDir(), "a.warc")
	unread := func(tr *Transport, path string) {
		resp, err := tr.RoundTrip(t.Context(), Request{URL: site.URL + path})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(resp.Body.Close(), tr.Close()); err != nil {
			t.Fatal(err)
		}
	}
	post := func(body string) Request { return Request{Method: "POST", URL: site.URL + "/echo", Body: []byte(body)} }

	tr := open(t, Options{WARC: archive})
	outcome(t, tr, Request{URL: site.URL + "/zipped", Header: http.Header{"Cookie": {"secret"}, "Authorization": {"secret"}, "X-Key": {"secret"}}})
	outcome(t, tr, post("a"))
	outcome(t, tr, post("b"))
	for _, status := range []string{"404", "200", "304", "503", "403"} {
		outcome(t, tr, Request{URL: site.URL + "/status", Header: http.Header{"X-Status": {status}}, Check: status == "403"})
	}
	unread(tr, "/long/unread")
	unread(open(t, Options{WARC: archive, HeadersOnly: true}), "/long/checked")
	site.Close()

	text, err := os.ReadFile(archive)
	if err != nil || strings.Contains(string(text), "secret") || strings.Count(string(text), "WARC-Type: revisit") != 1 {
		t.Errorf("%v: the archive holds a secret, or lacks the revisit:\n%.3000s", err, text)
	}
	tr = open(t, Options{Replay: archive})
	for path, want := range map[string]string{
		"/zipped": "200 text", "/long/unread": "200 " + long, "/status": "200 ",
		"/long/checked": "unchecked", "/echo": "unchecked", "/absent": "unchecked",
	} {
		expect(t, tr, site.URL+path, want)
	}
	if got := outcome(t, tr, post("a")); got != "200 a" {
		t.Errorf("the POST got %s", got)
	}
}
