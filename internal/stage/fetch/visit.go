package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// maxBounces is how often a URL is asked for again because a redirect came back to it with a new cookie.
const maxBounces = 2

// A task is one URL of the input.
type task struct {
	entry    record.Record
	looks    int     // answers that it has had before
	failures int     // of those, the ones that may pass
	before   string  // the key of the last of them
	chain    []*page // its page, and with --follow those that it leads to

	answer       health.Answer // what the chain says of the lane's host
	later        bool          // a failure was not retried, since it is sure of a further look
	known        bool          // the URL has been believed to answer so before
	suspect      bool
	first        bool // it is a page that no earlier look or round has seen
	sampled      bool // enough like answers have had a second look
	sessionHolds bool // the sign-in was checked after it
}

// A task's earlier looks stand in the reason of its frontier record.
const looksFormat = "looks %d, failures %d"

func (t *task) decode(line []byte) error {
	err := t.entry.Decode(line)
	if counts, key, found := strings.Cut(t.entry.Reason, ": "); found {
		_, _ = fmt.Sscanf(counts, looksFormat, &t.looks, &t.failures) // any other reason counts as none
		t.before = key
	}
	t.entry.Reason = ""
	return err
}

func (t *task) encode() []byte {
	entry := t.entry
	if t.looks > 0 {
		entry.Reason = fmt.Sprintf(looksFormat, t.looks, t.failures) + ": " + t.before
	}
	return entry.Append(nil)
}

// frontierLine appends what a task needs of a record of the input.
func frontierLine(line []byte, rec *record.Record) []byte {
	entry := rec.Frontier()
	entry.Reason = rec.Reason
	return entry.Append(line)
}

func (t *task) last() *page { return t.chain[len(t.chain)-1] }

// visit requests a URL and sees to its records, which are written together.
func (r *run) visit(ctx context.Context, l *lane, t *task, started func()) error {
	if r.HostTime > 0 {
		return r.visitOutbound(ctx, l, t, started)
	}
	var err error
	if t.later, err = r.begin(l, t); err == nil {
		t.chain, err = r.follow(ctx, l, t.entry, ask{started: started, later: t.later, tried: t.failures})
	}
	if err != nil {
		return err
	}
	return r.judge(ctx, l, t)
}

// follow returns the pages of a URL, which are to be dropped. Of the cookies
// that they set, only those of a start URL and of a detour last, so that a
// page which switches the language cannot change the rest of a crawl.
func (r *run) follow(ctx context.Context, l *lane, next record.Record, how ask) (chain []*page, _ error) {
	how.checkOnly, how.visit = r.NoBody || next.CheckedOnly(), new(cookies.Visit)
	named := next.From == ""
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

// write writes a task's records, and gives later controls its page to ask for.
func (r *run) write(ctx context.Context, t *task) (err error) {
	defer r.drop(t.chain)
	p := t.last()
	r.tally.done.Add(1)
	if p.Status >= 400 || p.Error != "" {
		r.tally.failed.Add(1)
	}
	// A page that was not judged may be a "not found" page, and replaces no other.
	if p.answer.Class == health.Page {
		err = r.client.Health(p.URL, (*health.Host).HasPage, func(h *health.Host) {
			if judged := r.limits.Patience > 0 && (!t.suspect || t.looks > 0); judged || !h.HasPage() {
				h.Keep(p.answer)
			}
		})
	}
	return cmp.Or(err, r.emit(ctx, t.chain))
}

// finishUnjudged writes a task's records, or defers its URL if that is allowed and its failure may pass.
func (r *run) finishUnjudged(ctx context.Context, t *task) error {
	if r.Defer != "" && t.last().mayPass() {
		return r.postpone(t)
	}
	return r.write(ctx, t)
}

func (r *run) postpone(t *task) error {
	r.drop(t.chain)
	r.tally.done.Add(1)
	return r.deferred.add(t.encode())
}

func isFinal(err error) (*web.Error, bool) {
	final, ok := errors.AsType[*web.Error](err)
	return final, ok && !errors.Is(err, web.ErrPending)
}
