package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// maxBounces is how often a URL is asked for again because a redirect came back to it with a new cookie.
const maxBounces = 2

// A task is one URL of the input.
type task struct {
	entry   record.Record
	repeats int // how often it has been asked for in this run
	started time.Time
	chain   []*page // its page, and with --follow those that it leads to
}

func (t *task) last() *page { return t.chain[len(t.chain)-1] }

// visit requests a URL and sees to its records, which are written together.
func (r *run) visit(ctx context.Context, l *lane, t *task, started func()) error {
	if r.HostTime > 0 {
		return r.visitOutbound(ctx, l, t, started)
	}
	var err error
	l.resume.Do(func() { err = r.resumeCheck(ctx, l, t) })
	if err == nil {
		defer r.underWay(l, t, false)
		t.chain, err = r.follow(ctx, l, t.entry, func() { r.underWay(l, t, true); started() })
	}
	if err != nil {
		return err
	}
	return r.judge(ctx, l, t)
}

// follow returns the pages of a URL, which are to be dropped. Of the cookies
// that they set, only those of a start URL and of a detour last, so that a
// page which switches the language cannot change the rest of a crawl.
func (r *run) follow(ctx context.Context, l *lane, next record.Record, started func()) (chain []*page, _ error) {
	how, named := ask{checkOnly: r.NoBody || next.CheckedOnly(), visit: new(cookies.Visit), started: started}, next.From == ""
	for bounces := 0; ; {
		p, err := r.obtain(ctx, next, how)
		chain = append(chain, p)
		back := slices.IndexFunc(chain, func(earlier *page) bool { return earlier.URL == p.Location })
		bounce := back >= 0 && bounces < maxBounces && slices.ContainsFunc(chain[back:], func(p *page) bool { return p.newCookie })
		if err == nil && p.Location != "" && back < 0 && !r.Follow && bounces == 0 {
			bounce, err = r.leadsBack(ctx, l, p, how.visit)
			if bounce {
				back = 0
			}
		}
		switch {
		case err != nil:
		case bounce:
			next, bounces = chain[back].Frontier(), bounces+1
			r.drop(chain[back:])
			chain = chain[:back]
			continue
		case p.Location == "" || back < 0 && !r.Follow:
		case back >= 0:
			p.Error, p.Detail = record.ErrorRedirectLoop, "the redirect leads back to "+p.Location
		case len(chain) > web.MaxRedirects:
			p.Error, p.Detail = record.ErrorRedirectLoop, fmt.Sprintf("more than %d redirects", web.MaxRedirects)
		default:
			next = hop(p)
			continue
		}
		if err == nil && (named || bounces > 0 && p.Location == "") {
			err = how.visit.Keep()
		}
		if err != nil {
			r.drop(chain)
			return nil, err
		}
		return chain, nil
	}
}

// hop is the link record that a redirect stands for.
func hop(p *page) record.Record {
	return record.Record{URL: p.Location, Depth: p.Depth + 1, From: p.URL, Kind: record.KindRedirect, External: p.External, Orphan: p.Orphan, Check: p.Check}
}

func (r *run) drop(pages []*page) {
	for _, p := range pages {
		r.bodies.release(p.body)
		p.body = nil
	}
}

// finish writes a task's records, or defers its URL if that is allowed and its failure may pass.
func (r *run) finish(ctx context.Context, t *task) error {
	defer r.drop(t.chain)
	r.tally.done.Add(1)
	if t.last().Status >= 400 || t.last().Error != "" {
		r.tally.failed.Add(1)
	}
	if r.defers(t) {
		return r.deferred.add(&t.entry)
	}
	return r.emit(ctx, t.chain)
}

func (r *run) defers(t *task) bool { return r.Defer != "" && t.last().mayPass() }

// noteWorking gives later checks the pages of a task to ask for.
func (r *run) noteWorking(t *task) error {
	p := t.last()
	if !p.served() {
		return nil
	}
	// Without patience no page is judged, and this may be a "not found" page. It then replaces no other.
	replaces := false
	if r.limits.Patience == 0 {
		err := r.client.Health(p.URL, false, func(o *health.Origin) { replaces = o.HasPage() && o.Start.URL != p.URL })
		if err != nil || replaces {
			return err
		}
	}
	return r.client.Worked(p.answer, t.entry.From == "")
}

func isFinal(err error) (*web.Error, bool) {
	final, ok := errors.AsType[*web.Error](err)
	return final, ok && !errors.Is(err, web.ErrPending)
}
