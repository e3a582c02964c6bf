package render

import (
	"context"
	"strings"
	"sync"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

const (
	// A request to another site gets this part of --render-timeout, not counting waits for the pace.
	elsewhereShare = 4
	// A site or URL whose request hung is not asked again for this long.
	hungFor       = time.Minute
	maxRemembered = 10_000
)

var errHung = &web.Error{Word: record.ErrorTimeout, Detail: "another site gave no answer within a quarter of --render-timeout"}

// hung remembers which other sites let requests hang, so that one page waits for them and not all.
// Of a site that answers other requests, only the URL is remembered, without its query.
type hung struct {
	mu    sync.Mutex
	until map[string]time.Time // the zero time for an origin that has answered
}

func withoutQuery(url string) string {
	bare, _, _ := strings.Cut(url, "?")
	return bare
}

func (h *hung) has(url string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.until[weburl.Origin(url)]) > 0 || time.Until(h.until[withoutQuery(url)]) > 0
}

func (h *hung) note(url string, hangs bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.until == nil || len(h.until) >= maxRemembered {
		h.until = map[string]time.Time{}
	}
	origin := weburl.Origin(url)
	switch until, known := h.until[origin]; {
	case !hangs:
		h.until[origin] = time.Time{}
	case known && until.IsZero():
		h.until[withoutQuery(url)] = time.Now().Add(hungFor)
	default:
		h.until[origin] = time.Now().Add(hungFor)
	}
}

// requestElsewhere makes a request to another site against a clock of its own.
func (l *loader) requestElsewhere(ctx context.Context, page string, r request) (answer, error) {
	if l.hung.has(r.url) {
		return answer{}, errHung
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := startClock(l.timeout/elsewhereShare, func() {
		l.hung.note(r.url, true)
		cancel(errHung)
	})
	defer clock.timer.Stop()
	a, err := l.request(ctx, page, r, clock, func() {
		if l.hung.has(r.url) { // found out while this request waited
			cancel(errHung)
		}
	})
	if err == nil {
		l.hung.note(r.url, false)
	} else if context.Cause(ctx) == errHung {
		err = errHung
	}
	return a, err
}
