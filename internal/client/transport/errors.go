package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"pipecrawl/internal/base/record"
)

// An Error says why a request got no answer, or only part of one.
type Error struct {
	Word        string // one of record's Error values
	Detail      string
	Unconnected bool // so it cannot be the fault of one URL
	Unreachable bool // it may be the fault of our own network
	Final       bool // another attempt would end the same way
}

func (e *Error) Error() string { return e.Detail }

var (
	errTimeout  = errors.New("timeout")
	unreachable = []error{syscall.ENETUNREACH, syscall.EHOSTUNREACH, syscall.ENETDOWN, syscall.EADDRNOTAVAIL}
)

// requestFailure names what kept a request from its answer.
func (t *Transport) requestFailure(err error, host string, got *progress) *Error {
	connected := got.connected()
	f := &Error{Word: record.ErrorConnect, Unconnected: !connected}
	var (
		dns    *net.DNSError
		cert   *tls.CertificateVerificationError
		header tls.RecordHeaderError
	)
	switch cause := innermost(err); {
	case errors.As(err, &dns):
		f.Word, f.Final, f.Unreachable = record.ErrorDNS, dns.IsNotFound, !dns.IsNotFound
		f.Detail = fmt.Sprintf("cannot look up %s: %s", dns.Name, dns.Err)
	case errors.Is(err, errTimeout) || os.IsTimeout(cause):
		f.Unreachable = errors.As(err, new(dialError))
		f.Word, f.Detail = record.ErrorTimeout, fmt.Sprintf("no answer from %s within %v", host, t.limits.Timeout)
	case errors.As(err, &cert):
		f.Word, f.Final = record.ErrorTLS, true
		f.Detail = fmt.Sprintf("bad certificate at %s: %s", host, strings.TrimPrefix(cert.Err.Error(), "x509: "))
	case errors.As(err, &header):
		f.Word, f.Final, f.Detail = record.ErrorTLS, true, host+" does not speak TLS; try http://"
	case strings.Contains(err.Error(), "tls: "): // crypto/tls has no type for most of its errors
		f.Word, f.Detail = record.ErrorTLS, fmt.Sprintf("no TLS with %s: %v", host, cause)
	case !connected:
		f.Unreachable = slices.Contains(unreachable, cause)
		f.Detail = fmt.Sprintf("cannot connect to %s: %v", host, cause)
	case strings.Contains(err.Error(), "response headers exceeded"), strings.Contains(err.Error(), "header list larger"):
		f.Word, f.Final = record.ErrorBody, true
		f.Detail = fmt.Sprintf("the headers are longer than %d KiB, the limit", maxHeaderBytes>>10)
	case unparsable(err, got):
		f.Word, f.Final = record.ErrorProtocol, true
		f.Detail = fmt.Sprintf("the answer of %s is not valid HTTP: %.200s", host, cause.Error())
	case errors.Is(err, io.EOF):
		f.Detail = host + " closed the connection without an answer"
	default:
		f.Detail = fmt.Sprintf("no usable answer from %s: %.200s", host, cause.Error())
	}
	return f
}

// unparsable tells an answer that net/http rejects from one that broke off. It has no type for the former.
func unparsable(err error, got *progress) bool {
	if text := err.Error(); strings.Contains(text, "stream error") || strings.Contains(text, "http2:") {
		return strings.Contains(text, "PROTOCOL_ERROR") && !strings.Contains(text, "received from peer") && !strings.Contains(text, "GOAWAY")
	}
	return got.answered.Load() && !errors.As(err, new(*net.OpError)) && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
}

// innermost drops the addresses and call names that the net package wraps around a cause.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
