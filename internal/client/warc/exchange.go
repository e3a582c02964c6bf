package warc

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
)

// Only these headers of a request are archived: any other may be a secret.
var publicHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Content-Type", "If-Modified-Since", "If-None-Match", "Origin", "Range", "Referer", "User-Agent",
}

// These headers of an answer are not archived.
var omittedHeaders = map[string]bool{
	"Set-Cookie": true, "Set-Cookie2": true, "Cookie": true, "Authorization": true,
	"Authentication-Info": true, "Proxy-Authentication-Info": true, "Transfer-Encoding": true,
}

// An Exchange is a request and its answer.
type Exchange struct {
	Method, URL   string
	RequestHeader http.Header
	RequestBody   []byte
	Check         bool // the request only tested the host
	Date          time.Time

	Status int
	Header http.Header
	Body   Spool  // as it came: compressed still, but not in chunks
	Cut    string // why Body is not whole: length, time, disconnect or unspecified
}

// encode writes the exchange's two records.
func (x *Exchange) encode(w io.Writer, zipped bool) error {
	answerID, head := newID(), x.requestHead()
	err := writeRecord(w, zipped, "request", newID(), x.Date, io.MultiReader(head, bytes.NewReader(x.RequestBody)), int64(head.Len()+len(x.RequestBody)),
		"WARC-Target-URI", x.URL, "WARC-Concurrent-To", answerID, "Content-Type", "application/http; msgtype=request")
	if err != nil {
		return err
	}
	fields := []string{"WARC-Target-URI", x.URL}
	if x.Check {
		fields = append(fields, checkField, "true")
	}
	if x.Status == http.StatusNotModified { // it has no block, since replay tools would serve its head in place of the page's
		return writeRecord(w, zipped, "revisit", answerID, x.Date, http.NoBody, 0,
			append(fields, "WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/server-not-modified", "WARC-Refers-To-Target-URI", x.URL)...)
	}
	head = x.answerHead()
	return writeRecord(w, zipped, "response", answerID, x.Date, io.MultiReader(head, x.Body.reader()), int64(head.Len())+x.Body.size,
		append(fields, "Content-Type", "application/http; msgtype=response", "WARC-Payload-Digest", digestOf(x.Body.reader()), "WARC-Truncated", x.Cut)...)
}

func (x *Exchange) requestHead() *bytes.Buffer {
	header := http.Header{"Host": {weburl.Host(x.URL)}}
	for _, name := range publicHeaders {
		header[name] = x.RequestHeader[name]
	}
	if len(x.RequestBody) > 0 {
		header.Set("Content-Length", strconv.Itoa(len(x.RequestBody)))
	}
	return httpHead(x.Method+" "+weburl.Target(x.URL)+" HTTP/1.1", header)
}

// answerHead describes the stored bytes, whatever the protocol and the framing were.
func (x *Exchange) answerHead() *bytes.Buffer {
	header := x.Header.Clone()
	if x.Cut != "" {
		header[sentLength] = header["Content-Length"]
	}
	if x.Method != http.MethodHead {
		header.Set("Content-Length", strconv.FormatInt(x.Body.size, 10))
	}
	return httpHead(fmt.Sprintf("HTTP/1.1 %03d %s", x.Status, http.StatusText(x.Status)), header)
}

func httpHead(line string, header http.Header) *bytes.Buffer {
	head := bytes.NewBufferString(line + "\r\n")
	_ = header.WriteSubset(head, omittedHeaders) // to memory
	head.WriteString("\r\n")
	return head
}

func writeInfo(w io.Writer, zipped bool, filename string) error {
	info := "software: pipecrawl/" + cli.Version + "\r\nformat: WARC File Format 1.1\r\n"
	return writeRecord(w, zipped, "warcinfo", newID(), time.Now(), strings.NewReader(info), int64(len(info)),
		"WARC-Filename", filename, "Content-Type", "application/warc-fields")
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// writeRecord takes further fields as names and values by turns, and leaves out those without a value.
func writeRecord(w io.Writer, zipped bool, kind, id string, date time.Time, block io.Reader, size int64, fields ...string) error {
	head := fmt.Appendf(nil, "WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: %s\r\nWARC-Date: %s\r\n", kind, id, date.UTC().Format("2006-01-02T15:04:05.000Z"))
	for i := 0; i < len(fields); i += 2 {
		if fields[i+1] != "" {
			head = fmt.Appendf(head, "%s: %s\r\n", fields[i], fields[i+1])
		}
	}
	head = fmt.Appendf(head, "Content-Length: %d\r\n\r\n", size)
	record := io.MultiReader(bytes.NewReader(head), block, strings.NewReader("\r\n\r\n"))
	if !zipped {
		_, err := io.Copy(w, record)
		return err
	}
	z := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(z)
	z.Reset(w)
	if _, err := io.Copy(z, record); err != nil {
		return err
	}
	return z.Close()
}

// newID returns a random UUID (RFC 9562, version 4).
func newID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// digestOf reports no failure to read: that shows when the record is read or written to its end.
func digestOf(r io.Reader) string {
	sum := sha1.New()
	_, _ = io.Copy(sum, r)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum.Sum(nil))
}
