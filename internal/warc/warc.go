// Package warc owns archives in the WARC format (ISO 28500): it writes them,
// indexes them for other tools, and finds the answer to a request in them.
//
// A record is a version line, headers, an empty line, a block of Content-Length
// bytes and two line ends. In a file named *.gz each record is a gzip member of
// its own, so that it can be read from its offset. An exchange is a request
// record and then a response record, or for a 304 a revisit record.
//
// A file has ".open" after its name while a process holds its lock and appends
// to it. Whoever next finds such a file unlocked cuts a torn record from its end
// and gives it its name back. So a file under its own name is always whole.
package warc

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	gzipMagic = "\x1f\x8b"
	// maxHead bounds the headers of a record, and those of the HTTP message in it.
	maxHead = 1 << 20
	// sentLength holds the Content-Length of an answer that is not stored whole.
	sentLength = "X-Archive-Orig-Content-Length"
	// checkField marks the answer to a request that only tested the host.
	checkField = "Pipecrawl-Host-Check"
)

var (
	errNoRecord  = errors.New("no WARC record starts here")
	errOneMember = errors.New("the file is compressed as a whole, not record by record; gunzip it")
)

// A reader reads a file's records in order.
type reader struct {
	from int64
	file *io.SectionReader
	raw  *bufio.Reader

	zipped bool // of the current record, like the fields below
	z      gzip.Reader
	text   *bufio.Reader
	header textproto.MIMEHeader
	block  io.LimitedReader
}

func newReader(f *os.File, offset int64) *reader {
	r := &reader{from: offset, file: io.NewSectionReader(f, offset, 1<<62), text: bufio.NewReader(nil)}
	r.raw = bufio.NewReaderSize(r.file, 16<<10)
	return r
}

// offset is exact between records.
func (r *reader) offset() int64 {
	read, _ := r.file.Seek(0, io.SeekCurrent) // it only reports
	return r.from + read - int64(r.raw.Buffered())
}

// begin reads a record's header. At the end of the file it returns io.EOF, and in a torn record io.ErrUnexpectedEOF.
func (r *reader) begin() error {
	first, err := r.raw.Peek(1)
	if err != nil {
		return err
	}
	text := r.raw
	r.zipped = first[0] == gzipMagic[0]
	if r.zipped {
		if err := r.z.Reset(r.raw); err != nil {
			return unexpected(err)
		}
		r.z.Multistream(false)
		r.text.Reset(&r.z)
		text = r.text
	}
	if version, err := text.Peek(len("WARC/")); !strings.HasPrefix("WARC/", string(version)) {
		return errNoRecord
	} else if err != nil {
		return unexpected(err)
	}
	var head []byte
	for !strings.HasSuffix(string(head[max(0, len(head)-3):]), "\n\r\n") {
		line, err := text.ReadSlice('\n')
		if err != nil && err != bufio.ErrBufferFull {
			return unexpected(err)
		}
		head = append(head, line...)
		if len(head) > maxHead {
			return errNoRecord
		}
	}
	_, fields, _ := strings.Cut(string(head), "\n")
	if r.header, err = textproto.NewReader(bufio.NewReaderSize(strings.NewReader(fields), len(fields))).ReadMIMEHeader(); err != nil {
		return err
	}
	r.block.R = text
	if r.block.N, err = strconv.ParseInt(r.header.Get("Content-Length"), 10, 64); err != nil {
		return errNoRecord
	}
	return nil
}

// end passes over the rest of a record.
func (r *reader) end() error {
	if _, err := io.Copy(io.Discard, &r.block); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r.block.R, int64(len("\r\n\r\n"))); err != nil {
		return unexpected(err)
	}
	if !r.zipped {
		return nil
	}
	if _, err := r.text.Peek(1); err != io.EOF {
		return cmp.Or(err, errOneMember)
	}
	return nil
}

func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// response parses the current record's block.
func (r *reader) response(method string) (*http.Response, error) {
	return http.ReadResponse(bufio.NewReader(&r.block), &http.Request{Method: method})
}

// A Capture is an answer in an archive.
type Capture struct {
	URL, Method string
	Date        time.Time
	Status      int
	Media       string // the type of its body

	path           string
	offset, length int64
	revisit, cut   bool
	check          bool
	digest         string // of its body
	requestDigest  string // of its request's body, unless that is a GET
}

// scan visits the captures from an offset on, and returns where the last whole exchange or other record ends.
func scan(path string, offset int64, visit func(Capture) error) (end int64, _ error) {
	f, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer f.Close()
	var request Capture
	end = offset
	for r := newReader(f, offset); ; {
		start := r.offset()
		c, kind, err := r.next(request)
		if err == io.EOF {
			return end, nil
		} else if err != nil {
			return end, fmt.Errorf("%s, at byte %d: %w", path, start, err)
		}
		request = Capture{}
		if kind == "request" {
			request = c
			continue
		}
		end = r.offset()
		c.path, c.offset, c.length = path, start, end-start
		if c.Status != 0 {
			if err := visit(c); err != nil {
				return end, err
			}
		}
	}
}

// next reads a record, given the request that stood before it. Status is 0 unless it holds an HTTP answer.
func (r *reader) next(request Capture) (c Capture, kind string, _ error) {
	if err := r.begin(); err != nil {
		return c, "", err
	}
	kind = r.header.Get("Warc-Type")
	c.URL, c.Method = strings.Trim(r.header.Get("Warc-Target-Uri"), "<>"), http.MethodGet // wget writes the brackets
	c.Date, _ = time.Parse(time.RFC3339, r.header.Get("Warc-Date"))
	switch kind {
	case "request":
		if req, err := http.ReadRequest(bufio.NewReader(&r.block)); err == nil && req.Method != http.MethodGet {
			c.Method, c.requestDigest = req.Method, digestOf(req.Body)
		}
	case "response", "revisit":
		if request.URL == c.URL {
			c.Method, c.requestDigest = request.Method, request.requestDigest
		}
		c.revisit, c.cut, c.check = kind == "revisit", r.header.Get("Warc-Truncated") != "", r.header.Get(checkField) != ""
		c.digest = r.header.Get("Warc-Payload-Digest")
		if resp, err := r.response(c.Method); err == nil {
			c.Status = resp.StatusCode
			c.Media, _, _ = strings.Cut(resp.Header.Get("Content-Type"), ";")
		}
	}
	return c, kind, r.end()
}
