package fetch

import (
	"context"
	"net/http"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/page/action"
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

// detours are what a lane knows of redirects' targets, without their queries.
// The turn is held while a target is tried, so that one which leads nowhere is tried once.
type detours struct {
	turn    chan struct{}
	ledBack map[string]bool
	misses  int
}

// leadsBack reports whether p's redirect is a detour that has set a cookie in the visit, or may have in another.
func (r *run) leadsBack(ctx context.Context, l *lane, p *page, visit *cookies.Visit) (bool, error) {
	target, query, _ := strings.Cut(p.Location, "?")
	temporary := p.Status != http.StatusMovedPermanently && p.Status != http.StatusPermanentRedirect
	likely := health.NamesWayBack(query, p.URL) || temporary && (p.newCookie || p.answer.Elsewhere || p.answer.Class == health.Neutral && query != "")
	if !likely || p.Unchanged || r.client.Excluded(p.Location) {
		return false, nil
	}
	d := &l.detours
	d.turn <- struct{}{}
	back, tried := d.ledBack[target]
	if tried || d.misses >= maxMisses {
		<-d.turn
		if !back {
			return false, nil
		}
		return r.tryDetour(ctx, p, visit)
	}
	defer func() { <-d.turn }()
	back, err := r.tryDetour(ctx, p, visit)
	if d.ledBack == nil || len(d.ledBack) > maxKnown {
		d.ledBack = map[string]bool{}
	}
	d.ledBack[target] = back
	if !back {
		d.misses++
	}
	return back, err
}

func (r *run) tryDetour(ctx context.Context, p *page, visit *cookies.Visit) (bool, error) {
	for at, hops := p, 0; hops < maxDetour; hops++ {
		if to := at.Location; to == "" || to == at.URL || action.InURL(to) || weburl.Domain(to) != weburl.Domain(p.URL) {
			break
		}
		next, err := r.request(ctx, hop(at), ask{checkOnly: true, later: r.Defer != "", visit: visit})
		r.drop([]*page{next})
		if err != nil {
			return false, err
		}
		at = next
		if at.Location == p.URL {
			return true, nil
		}
	}
	return false, nil
}
