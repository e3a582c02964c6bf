package render

import (
	"fmt"
	"regexp"
	"sync"
	"time"
)

const (
	maxRequests = 500 // of one page

	// answeredLimit is how long an answered request stays open if the browser does
	// not say that it has taken the answer in, as with a worker's.
	answeredLimit = time.Second
	// reportedLimit is how long a request that the page has reported may take to reach us.
	reportedLimit = 5 * time.Second
)

// cacheBusters are the milliseconds and random numbers that scripts add to get past caches.
var cacheBusters = regexp.MustCompile(`\b([12]\d{12}|0\.\d{8,})\b`)

// traffic keeps track of one page's requests.
//
// A request is open from the moment the page's own process reports it, which
// is in order with the answers of watcher.js, until that process has the whole
// response. So no request is missed between two looks, however slow the machine.
type traffic struct {
	mu       sync.Mutex
	open     map[string]*openRequest // by the browser's id
	asked    map[string]int
	total    int
	progress int // how many requests have ended, polls aside
	blocked  int
	first    string // why the first blocked request was
}

type openRequest struct {
	url      string
	admitted bool
	poll     bool
	ignored  bool
	expires  time.Time // zero while the request is ours to answer
}

// begin opens a request that the page has reported.
func (t *traffic) begin(id string, r request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open[id] == nil {
		t.add(id, r).expires = time.Now().Add(reportedLimit)
	}
}

// add takes the third request of a kind for a poll. A page may go on polling
// for ever, so a poll is not waited for.
func (t *traffic) add(id string, r request) *openRequest {
	kind := cacheBusters.ReplaceAllString(r.method+" "+r.url+" "+string(r.body), "")
	t.asked[kind]++
	t.open[id] = &openRequest{url: r.url, poll: t.asked[kind] > 2}
	return t.open[id]
}

// admit marks a request as ours to answer. The hops of a redirect share an id.
func (t *traffic) admit(id string, r request) (f *openRequest, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f = t.open[id]
	if f == nil || f.admitted {
		f = t.add(id, r)
	}
	f.admitted, f.expires = true, time.Time{}
	t.total++
	if t.total > maxRequests {
		return f, fmt.Errorf("the page made more than %d requests", maxRequests)
	}
	return f, nil
}

func (t *traffic) answered(f *openRequest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f.expires = time.Now().Add(answeredLimit)
}

func (t *traffic) end(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.close(id)
}

func (t *traffic) close(id string) {
	if f := t.open[id]; f != nil && !f.poll && t.total <= maxRequests {
		t.progress++
	}
	delete(t.open, id)
}

func (t *traffic) block(url string, why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocked++
	if t.first == "" {
		t.first = fmt.Sprintf("%.200s: %v", url, why)
	}
}

// counts are the traffic at one moment.
type counts struct {
	requests, polls int // open now
	progress        int
}

func (t *traffic) counts() (now counts) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, f := range t.open {
		switch {
		case !f.expires.IsZero() && time.Now().After(f.expires):
			t.close(id)
		case f.ignored:
		case f.poll:
			now.polls++
		default:
			now.requests++
		}
	}
	now.progress = t.progress
	return now
}

// ignoreOpen stops the wait for the requests that are open now.
func (t *traffic) ignoreOpen() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.open {
		f.ignored = true
	}
}

// missed returns how many requests the page went without, and why for the
// first. Those still unanswered count if the page is late.
func (t *traffic) missed(late bool) (count int, first string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	count, first = t.blocked, t.first
	for _, f := range t.open {
		if late && f.expires.IsZero() && !f.poll && !f.ignored {
			count++
			if first == "" {
				first = fmt.Sprintf("%.200s: no answer within --render-timeout", f.url)
			}
		}
	}
	return count, first
}
