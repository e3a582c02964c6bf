package testsite

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Outages are the ways in which a site goes bad as a whole, by name.
var Outages = map[string]http.HandlerFunc{
	"401": Status(401), "403": Status(403), "404": Status(404), "410": Status(410),
	"500": Status(500), "502": Status(502), "503": Status(503), "507": Status(507), "522": Status(522),
	"redirect":    Status(302, "Location", "/back-soon"),
	"cloudflare":  Status(403, "Cf-Mitigated", "challenge"),
	"aws":         Status(202, "X-Amzn-Waf-Action", "challenge"),
	"aws-captcha": Status(405, "X-Amzn-Waf-Action", "captcha"),
	"maintenance": func(w http.ResponseWriter, _ *http.Request) { WritePage(w, "Back soon") },
	"maintenance-nav": func(w http.ResponseWriter, _ *http.Request) {
		WritePage(w, "Back soon", "/", "/room/1", "/room/2", "/page/3")
	},
	"maintenance-id": func(w http.ResponseWriter, _ *http.Request) {
		WritePage(w, fmt.Sprintf("Back soon (request %d)", time.Now().UnixNano()))
	},
	"empty": func(http.ResponseWriter, *http.Request) {},
	"reset": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
}

// Status answers with that status, and headers given as name, value, name, value.
func Status(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		http.Error(w, http.StatusText(status), status)
	}
}

// An Outage is a site that can be made to fail for some requests. Its robots.txt is a plain file, which is always served.
type Outage struct {
	Site http.Handler
	plan atomic.Pointer[outagePlan]
}

type outagePlan struct {
	fault       http.Handler
	from, until int64
	requests    atomic.Int64
}

// Plan has fault answer so many requests, after that many from now.
func (o *Outage) Plan(fault http.Handler, after, requests int) {
	o.plan.Store(&outagePlan{fault: fault, from: int64(after), until: int64(after) + int64(requests)})
}

// End ends the outage.
func (o *Outage) End() { o.plan.Store(nil) }

func (o *Outage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p := o.plan.Load(); p != nil && r.URL.Path != "/robots.txt" {
		if n := p.requests.Add(1); n > p.from && n <= p.until {
			p.fault.ServeHTTP(w, r)
			return
		}
	}
	o.Site.ServeHTTP(w, r)
}

// A Window is one of the Outages that begins at a request, and lasts so many requests or so long.
type Window struct {
	Kind           string
	From, Requests int
	Lasts          time.Duration
}

// During serves a site with outages.
func During(site http.Handler, windows ...Window) http.HandlerFunc {
	var mu sync.Mutex
	n, began := 0, make([]time.Time, len(windows))
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		n++
		answer := site
		for i, o := range windows {
			if n == o.From {
				began[i] = time.Now()
			}
			if n >= o.From && (n < o.From+o.Requests || time.Since(began[i]) < o.Lasts) {
				answer = Outages[o.Kind]
			}
		}
		mu.Unlock()
		answer.ServeHTTP(w, r)
	}
}
