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
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"regexp"
	"strconv"
	"strings"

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

var (
	statusLine = regexp.MustCompile(`^HTTP/[\d.]+ (\d{3})`)
	chunkSize  = regexp.MustCompile(`^[0-9a-fA-F]+ *(;[^\r\n]*)?\r\n`)
)

// response parses the current record's block. Other programs store what net/http does not read: the head of a 1xx
// first, "HTTP/2" as the version, and "chunked" over a body whose chunks they have joined. An empty revisit stands for a 304.
func (r *reader) response(method string) (*http.Response, error) {
	if r.block.N == 0 && r.header.Get("Warc-Type") == "revisit" {
		return &http.Response{StatusCode: http.StatusNotModified, Header: http.Header{}, Body: http.NoBody}, nil
	}
	block := bufio.NewReader(&r.block)
	status, header := "1", textproto.MIMEHeader{}
	for text := textproto.NewReader(block); status[0] == '1' && status != "101"; {
		line, err := text.ReadLine()
		match := statusLine.FindStringSubmatch(line)
		if match == nil {
			return nil, cmp.Or(err, errors.New("the record holds no HTTP answer"))
		}
		if header, err = text.ReadMIMEHeader(); err != nil {
			return nil, err
		}
		status = match[1]
	}
	if start, _ := block.Peek(100); !chunkSize.Match(start) && header.Get("Transfer-Encoding") != "" {
		header.Del("Transfer-Encoding")
		header.Del("Content-Length")
	}
	head := bytes.NewBufferString("HTTP/1.1 " + status + "\r\n")
	_ = http.Header(header).Write(head) // to memory
	head.WriteString("\r\n")
	return http.ReadResponse(bufio.NewReader(io.MultiReader(head, block)), &http.Request{Method: method})
}
