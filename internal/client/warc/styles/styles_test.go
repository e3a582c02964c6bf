package styles

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"testing"

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

func TestEachNamedFileIsArchivedOnce(t *testing.T) {
	other := testsite.Serve(t, testsite.Pages{})
	sheets := map[string]string{
		"/main.css":     `@import "sub/more.css"; p { background: url(a.png), url(data:,x), url(#id), url(` + other.URL + `/b.png) }`,
		"/sub/more.css": `@import "../main.css"; p { background: url(/a.png); src: url(font.woff#x) }`,
	}
	site := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sheet, ok := sheets[r.URL.Path]; ok {
			w.Header().Set("Content-Type", "text/css; charset=utf-8")
			_, _ = io.WriteString(w, sheet)
		}
	}))
	opts := web.Defaults()
	opts.WARC, opts.State = t.TempDir(), t.TempDir()
	client, err := web.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(request(t.Context(), client, site.URL+"/main.css", ""), client.Close())
	for range 2 {
		err = errors.Join(err, Archive(t.Context(), opts.WARC, opts))
	}
	want := map[string]int{"/robots.txt": 1, "/main.css": 1, "/sub/more.css": 1, "/a.png": 1, "/sub/font.woff": 1}
	if err != nil || !maps.Equal(site.Counts(), want) || other.Requests() > 0 {
		t.Errorf("requests %v, and %d elsewhere; %v", site.Counts(), other.Requests(), err)
	}
}
