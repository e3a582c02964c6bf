package warc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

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
	refersTo       string // the URL whose body a revisit has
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
		c.digest, c.refersTo = r.header.Get("Warc-Payload-Digest"), strings.Trim(r.header.Get("Warc-Refers-To-Target-Uri"), "<>")
		if resp, err := r.response(c.Method); err == nil {
			c.Status = resp.StatusCode
			c.Media, _, _ = strings.Cut(resp.Header.Get("Content-Type"), ";")
		}
	}
	return c, kind, r.end()
}

// reread returns a capture of which only the place is known.
func (c Capture) reread() (Capture, error) {
	errRead := errors.New("one capture is read")
	_, err := scan(c.path, c.offset, func(whole Capture) error {
		c.revisit, c.digest, c.refersTo = whole.revisit, whole.digest, whole.refersTo
		return errRead
	})
	if err == errRead {
		err = nil
	}
	return c, err
}

// Open returns the answer, whose body the caller closes.
func (c Capture) Open() (*http.Response, error) {
	f, err := os.Open(c.path)
	if err != nil {
		return nil, err
	}
	var resp *http.Response
	r := newReader(f, c.offset)
	if err = r.begin(); err == nil {
		resp, err = r.response(c.Method)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s, at byte %d: %w", c.path, c.offset, err), f.Close())
	}
	body := &storedBody{Reader: resp.Body, Closer: f, cut: r.header.Get("Warc-Truncated") != ""}
	resp.Body = body
	if body.cut {
		if resp.ContentLength, err = strconv.ParseInt(resp.Header.Get(sentLength), 10, 64); err != nil {
			resp.ContentLength = -1
		}
	}
	return resp, nil
}

type storedBody struct {
	io.Reader
	io.Closer
	cut bool
}

func (b *storedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err == io.EOF && b.cut || err == io.ErrUnexpectedEOF {
		err = ErrCut
	}
	return n, err
}
