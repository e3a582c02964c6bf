package web

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"

	"pipecrawl/internal/record"
)

// An Error is the final word on a URL, and belongs in its record.
type Error struct {
	Word   string // one of record's Error values
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// ErrPending is what every Pending is, to errors.Is.
var ErrPending = errors.New("pending")

// A Pending says that a URL cannot be had now, and must get no record.
type Pending struct {
	Origin string // set if that goes for all of this origin's URLs
	Cause  error
}

func (p *Pending) Error() string   { return p.Cause.Error() }
func (p *Pending) Unwrap() []error { return []error{ErrPending, p.Cause} }

// A failure is one attempt that went wrong. Word is empty for a 5xx answer,
// which is a record by itself.
type failure struct {
	word, detail string
	status       int
	told         bool // a refusal named its pause
	streak       int  // pauses in a row that the host has asked for
	unconnected  bool // so it cannot be the fault of one URL
	final        bool // another attempt would end the same way
}

func (f *failure) Error() string { return f.detail }

func (f *failure) refusal() bool { return f.word == record.ErrorThrottled }

// err is what the caller gets when this was the last attempt.
func (f *failure) err() error {
	if f.word == "" {
		return nil
	}
	return &Error{f.word, f.detail}
}

// statusFailure returns nil for a status that is the URL's answer.
func statusFailure(resp *Response) *failure {
	f := &failure{status: resp.Status}
	switch resp.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		f.word, f.told = record.ErrorThrottled, retryAfter(resp.Header) > 0
	case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout:
	default:
		if resp.Status < 520 || resp.Status > 524 { // Cloudflare's words for an origin that is down
			return nil
		}
	}
	f.detail = strings.TrimSpace(fmt.Sprintf("the server answered %d %s", resp.Status, http.StatusText(resp.Status)))
	return f
}

var errTimeout = errors.New("timeout")

// outOfFiles reports a fault of this process, which says nothing of the host.
// The resolver keeps only the text of its cause.
func outOfFiles(err error) bool {
	return strings.Contains(err.Error(), syscall.EMFILE.Error())
}

// requestFailure names what kept a request from its answer.
func (c *Client) requestFailure(err error, host string, connected bool) *failure {
	f := &failure{word: record.ErrorConnect, unconnected: !connected}
	var (
		dns    *net.DNSError
		cert   *tls.CertificateVerificationError
		header tls.RecordHeaderError
	)
	switch cause := innermost(err); {
	case errors.As(err, &dns):
		f.word, f.final = record.ErrorDNS, dns.IsNotFound
		f.detail = fmt.Sprintf("cannot look up %s: %s", dns.Name, dns.Err)
	case errors.Is(err, errTimeout) || os.IsTimeout(cause):
		f.word, f.detail = record.ErrorTimeout, fmt.Sprintf("no answer from %s within %v", host, c.opts.Timeout)
	case errors.As(err, &cert):
		f.word, f.final = record.ErrorTLS, true
		f.detail = fmt.Sprintf("bad certificate at %s: %s", host, strings.TrimPrefix(cert.Err.Error(), "x509: "))
	case errors.As(err, &header):
		f.word, f.final, f.detail = record.ErrorTLS, true, host+" does not speak TLS; try http://"
	case strings.Contains(err.Error(), "tls: "): // crypto/tls has no type for most of its errors
		f.word, f.detail = record.ErrorTLS, fmt.Sprintf("no TLS with %s: %v", host, cause)
	case !connected:
		f.detail = fmt.Sprintf("cannot connect to %s: %v", host, cause)
	case strings.Contains(err.Error(), "response headers exceeded"), strings.Contains(err.Error(), "header list larger"):
		f.word, f.final = record.ErrorBody, true
		f.detail = fmt.Sprintf("the headers are longer than %d KiB, the limit", maxHeaderBytes>>10)
	case errors.Is(err, io.EOF):
		f.detail = host + " closed the connection without an answer"
	default:
		f.detail = fmt.Sprintf("no usable answer from %s: %.200s", host, cause.Error())
	}
	return f
}

// innermost drops the addresses and call names that the net package wraps around a cause.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
