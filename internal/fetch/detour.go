package fetch

import (
	"context"
	"net/http"
	"regexp"
	"slices"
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
)

// signOut matches what must not be requested on a guess, since the user may have excluded it.
var signOut = regexp.MustCompile(`(?i)(log|sign)[-_]?(out|off)`)

// misses are the targets, without their queries, of the redirects that did not lead back.
type misses struct {
	sync.Mutex
	targets []string
}

func (m *misses) allow(target string) bool {
	m.Lock()
	defer m.Unlock()
	return len(m.targets) < maxMisses && !slices.Contains(m.targets, target)
}

func (m *misses) add(target string) {
	m.Lock()
	defer m.Unlock()
	m.targets = append(m.targets, target)
}

// leadsBack reports whether p's redirect is a detour that has set a cookie in the visit, or may have in another.
func (r *run) leadsBack(ctx context.Context, l *lane, p *page, visit *cookies.Visit) (bool, error) {
	target, query, _ := strings.Cut(p.Location, "?")
	temporary := p.Status != http.StatusMovedPermanently && p.Status != http.StatusPermanentRedirect
	likely := health.NamesWayBack(query, p.URL) || temporary && (p.newCookie || query != "" || strings.Contains(strings.ToLower(target), "cookie"))
	if !likely || p.Unchanged || signOut.MatchString(target) || !l.misses.allow(target) {
		return false, nil
	}
	for at, hops := p, 0; hops < maxDetour && at.Location != "" && weburl.Domain(at.Location) == weburl.Domain(p.URL); hops++ {
		next, err := r.request(ctx, hop(at), ask{checkOnly: true, visit: visit})
		if r.drop([]*page{next}); err != nil {
			return false, err
		}
		if at = next; at.Location == p.URL {
			return true, nil
		}
	}
	l.misses.add(target)
	return false, nil
}
