package transport

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// resetting serves pages over HTTP/1.1, and resets each stream of HTTP/2 with a code.
func resetting(t *testing.T, code http2.ErrCode) (url string, streams *atomic.Int32) {
	streams = new(atomic.Int32)
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }))
	site.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	site.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		frames := http2.NewFramer(conn, conn)
		_ = frames.WriteSettings()
		for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
			if frame.Header().Type == http2.FrameHeaders {
				streams.Add(1)
				_ = frames.WriteRSTStream(frame.Header().StreamID, code)
			}
		}
	}}
	site.StartTLS()
	t.Cleanup(func() { site.CloseClientConnections(); site.Close() })
	return site.URL + "/", streams
}

func TestResetStreamIsNotSentAgain(t *testing.T) {
	for _, code := range []http2.ErrCode{http2.ErrCodeProtocol, http2.ErrCodeRefusedStream} {
		for mayRepeat, want := range map[bool]string{false: "connect", true: "repeat"} {
			url, streams := resetting(t, code)
			if got := outcome(t, open(t, Options{Insecure: true}), Request{URL: url, MayRepeat: mayRepeat}); got != want || streams.Load() != 1 {
				t.Errorf("%v: %s after %d requests, want %s after one", code, got, streams.Load(), want)
			}
		}
	}
}

func TestHostThatRequiresHTTP1(t *testing.T) {
	url, streams := resetting(t, http2.ErrCodeHTTP11Required)
	tr := open(t, Options{Insecure: true})
	if got := outcome(t, tr, Request{URL: url, MayRepeat: true}); got != "repeat" {
		t.Errorf("the first attempt: %s", got)
	}
	for range 3 {
		expect(t, tr, url, "200 HTTP/1.1")
	}
	if streams.Load() != 1 {
		t.Errorf("HTTP/2 was tried %d times", streams.Load())
	}
}
