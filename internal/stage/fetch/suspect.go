package fetch

import (
	"bytes"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/health"
)

// lostLinks reports whether a page has lost over a quarter of the links that it had. Counting
// attributes finds at least as many as extract does, and needs no parser.
func lostLinks(body []byte, old *record.Record) bool {
	links := 0
	for _, attribute := range []string{"href", "HREF", "src", "SRC"} {
		links += bytes.Count(body, []byte(attribute))
	}
	return old.OK() && !old.Rendered && 4*links < 3*old.Links
}

// sameAsLast reports whether a URL has answered as it did in the last round.
func sameAsLast(p *page, old *record.Record) bool {
	if old == nil || p.Status != old.Status || p.Error != old.Error {
		return false
	}
	to, _, _ := strings.Cut(p.Location, "?")
	before, _, _ := strings.Cut(old.Location, "?")
	return !p.OK() && to == before || p.OK() && p.Bytes == old.Bytes
}

// weigh decides whether a task's answer is suspect, and tells the host's health. The caller holds the lane's lock.
func (r *run) weigh(l *lane, t *task, p *page, old *record.Record, h *health.Host) {
	a := t.answer
	left := h.Left[a.URL] != "" && h.Left[a.URL] == a.Key()
	delete(h.Left, a.URL)
	t.known = left || p.Unchanged || sameAsLast(p, old)
	if r.ownPipeline(t) { // but a doubtful start page must not become the control
		t.suspect = a.URL == h.Start.URL && h.IsUnusual(a, false)
	} else if !t.known && !h.IsShell(a) {
		repeats, alike := h.Repeats(a), l.held.markLike(t)
		t.suspect = repeats || alike || looksWrong(t, p, old, h)
	}
	switch {
	case t.suspect:
		l.held.count(t)
		h.Suspect(a)
	case a.Class == health.Page:
		h.Served(a)
	}
}

// ownPipeline reports whether a task has a page for a run that cannot be resumed, which gets each page at once.
func (r *run) ownPipeline(t *task) bool { return r.SkipRecorded == "" && t.answer.Class == health.Page }

// looksWrong reports whether an answer is suspect even if no other URL gets the same.
func looksWrong(t *task, p *page, old *record.Record, h *health.Host) bool {
	a, body := t.answer, p.text()
	switch {
	case a.IsError() || p.empty:
		return true
	case a.Class == health.Redirect && old != nil:
		return old.OK() || a.Elsewhere
	case a.Class == health.Redirect:
		return h.IsUnusual(a, t.looks > 0)
	case body == nil || !p.HTML():
		return false
	case old != nil && old.OK():
		return lostLinks(body, old)
	}
	unusual := h.IsUnusual(a, t.looks > 0)
	t.first = !unusual && t.looks == 0
	return unusual
}
