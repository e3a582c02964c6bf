package trap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
)

const (
	coreKeySize = 1 + 8
	fewViewed   = 10
	mostNoted   = 1 << 18 // pages of one batch; any more count as having text of their own
)

// texts is what a shape's pages have shown.
type texts struct {
	Pages  int `json:"fetched,omitempty"`
	Dated  int `json:"dates,omitempty"`  // of those, how many name a date
	Alike  int `json:"alike,omitempty"`  // how many have an earlier page's core_hash
	Copies int `json:"copies,omitempty"` // and how many its very text
	Words  int `json:"words,omitempty"`

	Emptiest sample `json:"emptiest,omitzero"` // the likeliest to be a soft 404
	Fullest  sample `json:"fullest,omitzero"`
}

func (t *texts) dated() bool { return 2*t.Dated > t.Pages }

// hasViews reports whether a shape's queries are added to many pages. On a few, they may well be what names the page.
func (s *shape) hasViews() bool { return s.Viewed > fewViewed }

// A noted page is one of the batch that has no text of its own, or whose shape may yet prove endless.
type noted struct {
	shape         *shape
	alike, copied bool
	ledTo         []*shape // outside its pattern, where it links to something new
}

// Nil is a page with text of its own.
func (n *noted) led() bool  { return n != nil && len(n.ledTo) > 0 }
func (n *noted) idle() bool { return n != nil && n.alike && !n.led() }

func (n *noted) leadTo(s *shape) {
	if !slices.Contains(n.ledTo, s) {
		n.ledTo = append(n.ledTo, s)
	}
}

// hasText is false for an application's shell, which is the same on all its pages.
func hasText(page *record.Record) bool {
	return page.CoreHash != "" && page.OK() && (page.Rendered || !page.NeedsJS)
}

// Learn takes as evidence the pages whose links the batch brings. Call it before Offer.
func (g *Gate) Learn(pages *record.Reader) error {
	err := pages.Each(func(page *record.Record) error {
		if page.CheckedOnly() {
			return nil
		}
		g.key = g.key[:0]
		if hasText(page) {
			g.key = appendSum(appendSum(append(g.key, textPrefix), page.CoreHash), page.Title+cmp.Or(page.MainHash, page.Hash))
		}
		brief := record.Record{URL: page.URL, From: page.From, Status: page.Status, Title: page.Title, H1: page.H1, Words: page.Words, CoreHash: page.CoreHash}
		g.value = brief.Append(g.value[:0])
		return g.pages.Add(g.key, g.value[:len(g.value)-1])
	})
	if err != nil {
		return err
	}
	if err := g.pages.Each(g.learnPage); err != nil {
		return err
	}
	return g.pages.Close()
}

// learnPage takes the pages in order of their texts' keys.
func (g *Gate) learnPage(key, value []byte) error {
	var page record.Record
	if err := page.Decode(value); err != nil {
		return err
	}
	s := g.shapeOf(page.URL)
	n := noted{shape: s, alike: !page.OK()}
	tokenView := s.hasViews() && hasToken(page.URL)
	if len(key) == 0 {
		s.Copies += count(tokenView) // a file, which has no text to compare
	} else {
		var coreErr, textErr error
		n.alike, coreErr = g.knowsText(key[:coreKeySize])
		n.copied, textErr = g.knowsText(key)
		if err := errors.Join(coreErr, textErr); err != nil {
			return err
		}
		g.lastText = append(g.lastText[:0], key...)
		filtered := strings.HasSuffix(s.Name, anyQuery) && extends(page.From, page.URL) // one of many combinations of parameters
		n.copied = n.copied || n.alike && (filtered || tokenView)
		s.Alike, s.Copies, s.Words = s.Alike+count(n.alike), s.Copies+count(n.copied), s.Words+page.Words
		s.keepSample(sample{page.URL, page.CoreHash, page.Words, same.SaysError(&page), n.alike})
	}
	_, dated := yearOf(page.URL)
	s.Pages, s.Dated = s.Pages+1, s.Dated+count(dated)
	inDoubt := s.Pages <= mostIdle || g.patternOf(s).Proof != ""
	if (n.alike || inDoubt) && len(g.noted) < mostNoted {
		g.noted[sumOf(page.URL)] = &n
	} else {
		g.showedNew[s] = true
	}
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// knowsText reports whether an earlier page had the key, and else files it.
func (g *Gate) knowsText(key []byte) (bool, error) {
	if bytes.HasPrefix(g.lastText, key) {
		return true, nil
	}
	if known, err := g.seen.Has(key); known || err != nil {
		return known, err
	}
	return false, g.facts.Add(key, nil)
}

// countIdle updates each pattern's run of pages that showed nothing new, and records them.
func (g *Gate) countIdle() error {
	for sum, n := range g.noted {
		if n.idle() {
			n.shape.Idle++
		} else {
			g.showedNew[n.shape] = true
		}
		if n.shape.answer == finite && !n.copied {
			continue
		}
		g.value = append(g.value[:0], byte(count(n.alike)+count(n.copied)))
		for _, s := range n.ledTo {
			g.value = binary.BigEndian.AppendUint16(g.value, uint16(s.id))
		}
		if err := g.facts.Add(notedKey(sum), g.value); err != nil {
			return err
		}
	}
	for s := range g.showedNew {
		for _, member := range g.patternOf(s).shapes {
			member.Idle = 0
		}
	}
	return nil
}
