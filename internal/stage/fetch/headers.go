package fetch

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

// steering names the headers that say where a crawl goes, and what joins several of one name.
var steering = map[string]string{"Link": ", ", "Refresh": "\n", "X-Robots-Tag": "\n"}

func (p *page) describe(resp *web.Response) {
	p.Status, p.Location, p.Bytes = resp.Status, resp.Location, int(max(resp.Length, 0))
	if to := resp.Header.Get("Location"); p.Location != "" && !strings.Contains(to, "#") {
		p.Location += weburl.Route(p.URL) // a browser takes it along
	}
	p.ETag = resp.Header.Get("Etag")
	if modified, err := http.ParseTime(resp.Header.Get("Last-Modified")); err == nil {
		p.Modified = modified.UTC().Format(time.RFC3339)
		// A page that is made for each request often calls that moment its last change.
		if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil && date.Sub(modified).Abs() <= time.Second {
			p.keepHeader("Date", resp.Header.Get("Date"))
		}
	}
	p.Type, p.label = contentType(resp.Header["Content-Type"])
	for name, joint := range steering {
		if values := resp.Header[name]; len(values) > 0 {
			p.keepHeader(name, strings.Join(values, joint))
		}
	}
	to := resp.Header.Get("Location")
	if resp.Status/100 != 3 || to == "" || p.Location != "" && !strings.Contains(to, "#") {
		return
	}
	if strings.Contains(to, "//") { // else an @ is that of a mail address
		to = weburl.Redact(to)
	}
	to = fmt.Sprintf("%.200s", to)
	p.keepHeader("Location", to)
	if p.Location == "" {
		p.Detail = "the redirect leads to " + to + ", which is no web URL"
	}
}

func (p *page) keepHeader(name, value string) {
	if p.Headers == nil {
		p.Headers = map[string]string{}
	}
	p.Headers[strings.ToLower(name)] = value
}

var charsetParameter = regexp.MustCompile(`(?i)[;\s]charset\s*=\s*["']?([\w:.+-]+)`)

// contentType returns the media type and charset of a Content-Type, or "" for what it does not say.
// As in browsers, the last of several types counts, and takes the charset of an earlier one that is the same.
func contentType(header []string) (media, label string) {
	for value := range strings.SplitSeq(strings.Join(header, ","), ",") {
		value = strings.TrimSpace(value)
		next := strings.ToLower(value[:strings.IndexAny(value+";", "; \t(")])
		if strings.Contains(next, "/") && next != "*/*" && next != media {
			media, label = next, ""
		}
		if found := charsetParameter.FindStringSubmatch(" " + value); found != nil {
			label = found[1]
		}
	}
	if strings.HasSuffix(media, "/unknown") {
		media = ""
	}
	return media, label
}

// isXHTML reports whether the start of an XML document is that of a web page.
func isXHTML(head []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(head))
	decoder.Strict, decoder.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.Token()
		if root, ok := token.(xml.StartElement); ok || err != nil {
			return root.Name == xml.Name{Space: "http://www.w3.org/1999/xhtml", Local: "html"}
		}
	}
}
