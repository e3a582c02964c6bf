package transport

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

func open(t *testing.T, o Options) *Transport {
	t.Helper()
	tr, err := New(o, Limits{Timeout: time.Minute, PerHost: 2, Concurrency: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

// outcome is an answer's status and body, or an error's word.
func outcome(t *testing.T, tr *Transport, req Request) string {
	t.Helper()
	var body []byte
	resp, err := tr.RoundTrip(t.Context(), req)
	if err == nil {
		body, err = io.ReadAll(resp.Body)
		err = errors.Join(err, resp.Body.Close())
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		t.Log(failure)
		return failure.Word
	} else if err == ErrRepeat {
		return "repeat"
	} else if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%d %s", resp.Status, body)
}

func expect(t *testing.T, tr *Transport, url, want string) {
	t.Helper()
	if got := outcome(t, tr, Request{URL: url}); got != want {
		t.Errorf("%s: got %.200q, want %.200q", url, got, want)
	}
}

// rawServer sends the same bytes in answer to the first request of each connection.
func rawServer(t *testing.T, answer string) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = http.ReadRequest(bufio.NewReader(conn))
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}
	}()
	return "http://" + listener.Addr().String() + "/"
}

func TestUnparsableAnswerIsNoLostConnection(t *testing.T) {
	for answer, want := range map[string]string{
		"HTTP/1.1 200 OK\r\nno colon\r\n\r\n": "protocol",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n": "protocol",
		"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab":                          "protocol",
		"<html>no head</html>\n":           "protocol",
		"":                                 "connect",
		"HTTP/1.1 200 OK\r\nServer: x\r\n": "connect",
		"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\na": "body",
	} {
		expect(t, open(t, Options{}), rawServer(t, answer), want)
	}
}

func TestRequestIsNotSentAgainWhenAKeptConnectionCloses(t *testing.T) {
	for mayRepeat, want := range map[bool]string{false: "connect", true: "repeat"} {
		var dropped atomic.Int32
		site := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/drop" {
				dropped.Add(1)
				panic(http.ErrAbortHandler)
			}
			_, _ = io.WriteString(w, "ok")
		}))
		tr := open(t, Options{})
		first, err := tr.RoundTrip(t.Context(), Request{URL: site.URL + "/"})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, tr, site.URL+"/", "200 ok") // on a second connection
		_, _ = io.ReadAll(first.Body)
		_ = first.Body.Close()
		if got := outcome(t, tr, Request{URL: site.URL + "/drop", MayRepeat: mayRepeat}); got != want || dropped.Load() != 1 {
			t.Errorf("%s after %d requests, want %s after one", got, dropped.Load(), want)
		}
	}
}
