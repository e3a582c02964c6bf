package crawldb

import (
	"hash/maphash"
	"maps"

	"pipecrawl/internal/base/record"
)

const (
	// leastRecurring keeps a site of a few pages from having its every link taken for a template's.
	leastRecurring = 5
	// mostTraits bounds the memory. Beyond it the rarest are forgotten.
	mostTraits = 1 << 16
)

// A template tells the outbound links that a site's template makes from those
// that a writer chose. Its links have a trait that many pages share:
//
//	the same URL, or the same domain and text             on half of the pages
//	the same domain and place outside the main text       on a tenth
//	the same URL as the page's last link                  on a tenth
type template struct {
	sitewide, common int // half of the pages, and a tenth

	seed   maphash.Seed
	traits map[uint64]recurrence

	page   uint32
	ofPage []uint64 // its traits so far; counting them together is quicker
	last   uint64   // the trait of its last link so far, if that is outbound
}

type recurrence struct{ pages, lastPage uint32 }

// The kinds of trait.
const (
	traitText = iota + 1
	traitPlace
	traitLast
)

func newTemplate(pages int) *template {
	return &template{
		sitewide: max((pages+1)/2, leastRecurring), common: max(pages/10, leastRecurring),
		seed: maphash.MakeSeed(), traits: map[uint64]recurrence{},
	}
}

func (t *template) trait(kind uint64, of, value string) uint64 {
	return maphash.String(t.seed, of)*(2*kind+1) + maphash.String(t.seed, value)
}

// add takes all links in the order of their pages.
func (t *template) add(page uint32, domain string, link *record.Record) {
	if page != t.page {
		t.endPage()
		t.page = page
	}
	if link.Kind == record.KindA {
		t.last = 0
	}
	if !link.External || link.Kind == record.KindRedirect {
		return
	}
	if link.Kind == record.KindA {
		t.last = t.trait(traitLast, link.URL, "")
	}
	t.ofPage = append(t.ofPage, t.trait(traitText, domain, link.Anchor))
	if link.Place != "" {
		t.ofPage = append(t.ofPage, t.trait(traitPlace, domain, link.Place))
	}
}

func (t *template) endPage() {
	if t.last != 0 {
		t.count(t.last)
	}
	for _, trait := range t.ofPage {
		t.count(trait)
	}
	t.ofPage, t.last = t.ofPage[:0], 0
}

func (t *template) count(trait uint64) {
	if r, known := t.traits[trait]; !known || r.lastPage != t.page {
		t.traits[trait] = recurrence{r.pages + 1, t.page}
	}
	if len(t.traits) == mostTraits {
		for least := 2; len(t.traits) > mostTraits/4; least *= 2 {
			t.keep(least)
		}
	}
}

func (t *template) keep(leastPages int) {
	maps.DeleteFunc(t.traits, func(_ uint64, r recurrence) bool { return int(r.pages) < leastPages })
}

// end comes after the last link, and before any question.
func (t *template) end() {
	t.endPage()
	t.keep(t.common)
}

// hasLink reports whether a link is the template's, whatever its URL.
func (t *template) hasLink(domain string, text, place []byte) bool {
	return len(t.traits) > 0 && (int(t.traits[t.trait(traitText, domain, string(text))].pages) >= t.sitewide ||
		len(place) > 0 && t.traits[t.trait(traitPlace, domain, string(place))].pages > 0)
}

// hasURL reports whether all links to a URL, which stand on so many pages, are the template's.
func (t *template) hasURL(url []byte, pages int) bool {
	return pages >= t.sitewide || pages >= t.common && t.traits[t.trait(traitLast, string(url), "")].pages > 0
}
