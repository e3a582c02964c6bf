package sitemap

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// A failure is a fault of one sitemap or its host, which spares the others.
type failure struct {
	From   string `json:"-"`
	Status int    `json:"status,omitempty"`
	Word   string `json:"error,omitempty"`
	Detail string `json:"detail"`

	// Absent means that there is no sitemap at the URL, rather than a broken
	// one. A site may send a guess anywhere, as to a sign-in page.
	Absent bool `json:"absent,omitempty"`
}

func (f *failure) Error() string { return f.Detail }

func statusFailure(status int) *failure {
	return &failure{
		Status: status,
		Detail: strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))),
		Absent: !health.MayPass(status, ""),
	}
}

// parseFailure describes a sitemap that could not be read beyond so many entries.
func parseFailure(err error, entries int) *failure {
	f := &failure{Word: record.ErrorBody, Detail: err.Error(), Absent: errors.Is(err, errNotSitemap)}
	if entries > 0 {
		f.Detail += fmt.Sprintf("; kept the %s before that", plural(entries, "URL"))
	}
	return f
}

// failureOf returns the failure that an error stands for, or nil if the error is not the URL's own.
func failureOf(err error) *failure {
	var own *failure
	var final *web.Error
	switch {
	case errors.As(err, &own):
		return own
	case !errors.As(err, &final) || errors.Is(err, web.ErrPending):
		return nil
	case final.Word == record.ErrorRobots:
		return &failure{Word: final.Word, Detail: "robots.txt forbids it: " + final.Detail, Absent: true}
	}
	absent := final.Word == record.ErrorRedirectLoop || final.Word == record.ErrorUnchecked // the latter: not in the archive that is replayed
	return &failure{Word: final.Word, Detail: final.Detail, Absent: absent}
}
