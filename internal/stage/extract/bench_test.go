package extract

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/dev/testsite"
)

func BenchmarkJavaManual(b *testing.B) {
	var input []byte
	for page := range testsite.ManualPages(b, "openjdk-17-doc", 1) {
		input = page.Append(input)
	}
	benchmark(b, input)
}

// BenchmarkOutbound reads a million links, each to another URL.
func BenchmarkOutbound(b *testing.B) {
	var input []byte
	for i := range 20_000 {
		page := record.Record{URL: fmt.Sprintf("https://news.test/2020/01/article-%d", i), Status: 200, Type: "text/html"}
		for j := range 50 {
			page.Body = fmt.Appendf(page.Body, "<li><a href=\"https://www.site%d.test/story/%d?id=%d\">source %[3]d</a>\n", (i*50+j)%9973, i, j)
		}
		input = page.Append(input)
	}
	benchmark(b, input)
}

func benchmark(b *testing.B, input []byte) {
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	sites := weburl.ScopeOptions{Sites: []string{"http://manual.test/", "https://news.test/"}}
	options := Options{Scope: must(sites.Scope(nil))(b), Warn: b.Logf}
	for b.Loop() {
		if err := Run(b.Context(), record.Open(nil, bytes.NewReader(input), nil), io.Discard, options); err != nil {
			b.Fatal(err)
		}
	}
}
