// Package testsite owns the practice sites: HTTP handlers with known right
// answers, for the tests, the benchmarks and the demo. They are served on
// loopback only.
package testsite

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Request is one line of a Server's log.
type Request struct {
	Target string // the path and query, as sent
	Header http.Header
	At     time.Time
}

// A Server serves a site on loopback and logs what is asked of it.
type Server struct {
	*httptest.Server
	mu  sync.Mutex
	log []Request
}

// Serve starts a server that lasts as long as the test.
func Serve(t testing.TB, site http.Handler) *Server {
	s := &Server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.log = append(s.log, Request{r.RequestURI, r.Header, time.Now()})
		s.mu.Unlock()
		site.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// Log returns the requests so far, in the order in which they arrived.
func (s *Server) Log() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// Requests returns how many requests there have been.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.log)
}

// Counts returns how often each target was requested.
func (s *Server) Counts() map[string]int {
	counts := map[string]int{}
	for _, r := range s.Log() {
		counts[r.Target]++
	}
	return counts
}

// Pages is a site given as each target's body. Any other target answers 404.
type Pages map[string]string

func (p Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := p[r.RequestURI]
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write([]byte(body))
}

// Page returns an HTML page with that title and a link to each href.
func Page(title string, hrefs ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<!DOCTYPE html>\n<html lang=en><title>%s</title>\n<h1>%[1]s</h1>\n", html.EscapeString(title))
	for _, href := range hrefs {
		fmt.Fprintf(&b, "<a href=\"%s\">%[1]s</a>\n", html.EscapeString(href))
	}
	return b.String()
}

// WritePage answers with Page.
func WritePage(w http.ResponseWriter, title string, hrefs ...string) {
	writeAs(w, "text/html; charset=utf-8", Page(title, hrefs...))
}

func writeAs(w http.ResponseWriter, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, body)
}
