package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/pace"
	"pipecrawl/internal/client/transport"
)

// An Error is a failure that is not retried any more, and belongs in its record.
type Error = transport.Error

// ErrPending is what every Pending is, to errors.Is.
var ErrPending = errors.New("pending")

// A Pending says that a URL cannot be had now, and must get no record.
type Pending struct {
	Origin string // set if that goes for all of this origin's URLs
	Cause  error
}

func (p *Pending) Error() string   { return p.Cause.Error() }
func (p *Pending) Unwrap() []error { return []error{ErrPending, p.Cause} }

type failure = health.Failure

func failureOf(e *Error) *failure {
	if e == nil {
		return nil
	}
	return &failure{Word: e.Word, Detail: e.Detail, Unconnected: e.Unconnected, Unreachable: e.Unreachable, Final: e.Final}
}

// finalError is what the caller gets when f was the last attempt.
func finalError(f *failure) error {
	if f.Word == "" {
		return nil
	}
	return &Error{Word: f.Word, Detail: f.Detail, Unconnected: f.Unconnected, Unreachable: f.Unreachable, Final: f.Final}
}

// statusFailure returns nil for a status that is the URL's answer.
func statusFailure(resp *Response) *failure {
	f := &failure{Status: resp.Status}
	switch health.ClassOf(resp.Status, "") {
	case health.Busy:
		f.Word, f.NamedPause = record.ErrorThrottled, retryAfter(resp.Header) > 0
	case health.Failed:
	default:
		return nil
	}
	f.Detail = strings.TrimSpace(fmt.Sprintf("the server answered %d %s", resp.Status, http.StatusText(resp.Status)))
	return f
}

func challenge(status int, detail string) *failure {
	return &failure{Word: record.ErrorChallenge, Status: status, Detail: detail, Final: true}
}

func isPause(err error) bool {
	return errors.As(err, new(pace.Wait)) && !errors.Is(err, pace.ErrDeadline)
}

// retryAfter returns 0 for a header that is absent or invalid. A date counts
// from the host's own clock, which may differ from ours.
func retryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && strings.Trim(value, "0123456789.") == "" {
		return max(time.Duration(min(seconds, 1e9)*float64(time.Second)), 1)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
