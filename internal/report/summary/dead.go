package summary

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
)

// deadURLs finds the URLs of the site that `report broken` lists, without the
// cost of a database: those that are dead at the end of their redirects, and
// that something other than a redirect names. It holds no URL that works.
type deadURLs struct {
	hops     map[report.Key]hop
	wanted   map[report.Key]bool   // where redirects lead
	unnamed  map[report.Key]string // dead, but so far only a redirect has led there
	answered Counts[string]
}

// A hop is a redirect, or a dead end.
type hop struct {
	next          report.Key // its location, if it has one
	answer        string     // of a dead end
	onSite, named bool
}

func newDeadURLs() *deadURLs {
	return &deadURLs{hops: map[report.Key]hop{}, wanted: map[report.Key]bool{}, unnamed: map[report.Key]string{}, answered: Counts[string]{}}
}

func (d *deadURLs) addPage(page *record.Record, judged string) {
	d.add(page, judged, hop{onSite: true, named: !d.fromRedirect(page)})
}

// addCheck takes the hops of the outbound check in order, and keeps those that the site's redirects lead to.
func (d *deadURLs) addCheck(answer *record.Record, judged string, fetched bool) {
	if d.wanted[report.KeyOf(answer.URL)] && !fetched {
		d.add(answer, judged, hop{})
	}
}

func (d *deadURLs) add(r *record.Record, judged string, h hop) {
	key := report.KeyOf(r.URL)
	h.named = h.named || d.hops[key].named // a list may have a URL twice
	if judged != verdict.Redirect && judged != verdict.Dead {
		return
	}
	if r.Redirect() {
		h.next = report.KeyOf(r.Location)
		d.wanted[h.next] = true
	}
	if judged == verdict.Dead {
		h.answer = verdict.Answer(r.Status, r.Error)
	}
	d.hops[key] = h
}

// fromRedirect does not go by the kind, which the redirect of an asset keeps.
func (d *deadURLs) fromRedirect(link *record.Record) bool {
	return d.hops[report.KeyOf(link.From)].next != 0
}

// followRedirects counts the dead URLs. Call it after the last answer.
func (d *deadURLs) followRedirects() {
	for key, h := range d.hops {
		switch answer := d.end(h); {
		case !h.onSite || answer == "":
		case h.named:
			d.answered[answer]++
		default:
			d.unnamed[key] = answer
		}
	}
}

// end returns the answer at the end of the redirects if that is dead, else "".
func (d *deadURLs) end(h hop) string {
	for range verdict.MostHops + 1 {
		if h.next == 0 || h.answer != "" {
			return h.answer
		}
		h = d.hops[h.next]
	}
	return verdict.Answer(0, record.ErrorRedirectLoop)
}

// addLink takes a link or a sitemap's entry, after followRedirects.
func (d *deadURLs) addLink(link *record.Record) {
	if d.fromRedirect(link) {
		return
	}
	key := report.KeyOf(link.URL)
	if answer, dead := d.unnamed[key]; dead {
		d.answered[answer]++
		delete(d.unnamed, key)
	}
	if link.Skip == record.SkipInvalid && link.Kind != record.KindSitemap && d.hops[key].answer == "" {
		d.hops[key] = hop{answer: verdict.Answer(0, record.ErrorInvalid)}
		d.answered[d.hops[key].answer]++
	}
}
