package fetch

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"pipecrawl/internal/cookies"
	"pipecrawl/internal/health"
	"pipecrawl/internal/weburl"
)

// Some sites send a new visitor to a URL that sets a cookie and leads back. In
// a crawl, each redirect is a link for the next level, so that would be a loop.
// A redirect that looks like such a detour is therefore followed at once, and
// the pages on the way get no records.

const (
	maxDetour = 5 // hops
	// A lane follows no more redirects in vain than this.
	maxMisses = 20
	maxKnown  = 100
)

// signOut matches what must not be requested on a guess, since the user may have excluded it.
var signOut = regexp.MustCompile(`(?i)(log|sign)[-_]?(out|off)`)

// detours are what a lane knows of redirects' targets, without their queries.
type detours struct {
	sync.Mutex
	ledBack map[string]bool
	misses  int
}

func (d *detours) worthTrying(target string) bool {
	d.Lock()
	defer d.Unlock()
	back, tried := d.ledBack[target]
	return back || !tried && d.misses < maxMisses
}

func (d *detours) note(target string, back bool) {
	d.Lock()
	defer d.Unlock()
	before, tried := d.ledBack[target]
	if !back && !tried {
		d.misses++
	}
	if d.ledBack == nil || len(d.ledBack) > maxKnown {
		d.ledBack = map[string]bool{}
	}
	d.ledBack[target] = back || before
}

// leadsBack reports whether p's redirect is a detour that has set a cookie in the visit, or may have in another.
func (r *run) leadsBack(ctx context.Context, l *lane, p *page, visit *cookies.Visit) (bool, error) {
	target, query, _ := strings.Cut(p.Location, "?")
	temporary := p.Status != http.StatusMovedPermanently && p.Status != http.StatusPermanentRedirect
	likely := health.NamesWayBack(query, p.URL) || temporary && (p.newCookie || p.answer.Odd || p.answer.Class == health.Neutral && query != "")
	if !likely || p.Unchanged || !l.detours.worthTrying(target) {
		return false, nil
	}
	for at, hops := p, 0; hops < maxDetour && at.Location != "" && at.Location != at.URL && !signOut.MatchString(at.Location) && weburl.Domain(at.Location) == weburl.Domain(p.URL); hops++ {
		next, err := r.request(ctx, hop(at), ask{checkOnly: true, visit: visit})
		if r.drop([]*page{next}); err != nil {
			return false, err
		}
		if at = next; at.Location == p.URL {
			l.detours.note(target, true)
			return true, nil
		}
	}
	l.detours.note(target, false)
	return false, nil
}
