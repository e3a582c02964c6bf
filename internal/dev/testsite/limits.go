package testsite

import (
	"net/http"
	"strconv"
	"sync"
	"time"
)

// A Limiter is a site behind a limit that all its visitors share.
type Limiter struct {
	site       http.Handler
	status     int
	retryAfter time.Duration
	allow      func(now time.Time) bool

	mu  sync.Mutex
	log []Visit
}

// A Visit is one request that a Limiter has judged.
type Visit struct {
	At      time.Time
	Agent   string
	Refused bool
}

// FixedWindow lets limit requests through in each clock second. It answers the
// rest with 429, and with Retry-After unless that is 0.
func FixedWindow(site http.Handler, limit int, retryAfter time.Duration) *Limiter {
	var second int64
	var count int
	return &Limiter{site: site, status: http.StatusTooManyRequests, retryAfter: retryAfter, allow: func(now time.Time) bool {
		if now.Unix() != second {
			second, count = now.Unix(), 0
		}
		count++
		return count <= limit
	}}
}

// TokenBucket lets rate requests a second through, and a burst on top, as
// nginx's limit_req does. It answers the rest with a bare 503.
func TokenBucket(site http.Handler, rate float64, burst int) *Limiter {
	tokens, filled := float64(burst+1), time.Now()
	return &Limiter{site: site, status: http.StatusServiceUnavailable, allow: func(now time.Time) bool {
		tokens, filled = min(float64(burst+1), tokens+rate*now.Sub(filled).Seconds()), now
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}}
}

func (l *Limiter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	now := time.Now()
	allowed := l.allow(now)
	l.log = append(l.log, Visit{now, r.UserAgent(), !allowed})
	l.mu.Unlock()

	w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
	if allowed {
		l.site.ServeHTTP(w, r)
		return
	}
	if l.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int((l.retryAfter+time.Second-1)/time.Second)))
	}
	http.Error(w, http.StatusText(l.status), l.status)
}

// Visits returns the requests so far, in order.
func (l *Limiter) Visits() []Visit {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.log[:len(l.log):len(l.log)]
}

// Workers is a server that slows under load: each request takes one of so many
// workers for that long, and waits in line when all are busy.
func Workers(site http.Handler, workers int, each time.Duration) http.Handler {
	busy := make(chan struct{}, workers)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		busy <- struct{}{}
		time.Sleep(each)
		<-busy
		site.ServeHTTP(w, r)
	})
}
