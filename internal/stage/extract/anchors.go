package extract

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"pipecrawl/internal/page/htmldoc"
)

// anchorTexts has the distinct texts of a page's links to each target, as a chain for each.
type anchorTexts struct {
	texts []anchorText
	seen  []uint64 // a hash table of the sums of a target and a text; zero is free
}

type anchorText struct {
	text string
	link *htmldoc.Link
	next int // from 1
}

func (a *anchorTexts) reset(links int) {
	size := 2 << bits.Len(uint(links))
	a.texts, a.seen = a.texts[:0], slices.Grow(a.seen[:0], size)[:size]
	clear(a.seen)
}

// isNew remembers a target's text.
func (a *anchorTexts) isNew(target int, text string) bool {
	sum := (maphash.String(seed, text)+uint64(target))*0x9e3779b97f4a7c15 | 1
	for i := int(sum >> 33); ; i++ {
		switch slot := &a.seen[i&(len(a.seen)-1)]; *slot {
		case sum:
			return false
		case 0:
			*slot = sum
			return true
		}
	}
}

// addText notes the text of a link to the target at index.
func (l *linker) addText(index int, link *htmldoc.Link) {
	a, t, text := &l.texts, &l.targets[index], l.doc.Anchor(link)
	if text == "" || !a.isNew(index, text) {
		return
	}
	a.texts = append(a.texts, anchorText{text: text, link: link})
	if t.first == 0 {
		t.first = len(a.texts)
	} else {
		a.texts[t.last-1].next = len(a.texts)
		l.size += len(text) + len(`"",`)
	}
	t.last = len(a.texts)
}

// anchorOf returns the text of a target's best link, which mostly is known already.
func (l *linker) anchorOf(t *target) string {
	if t.first != 0 && l.texts.texts[t.first-1].link == t.link {
		return l.texts.texts[t.first-1].text
	}
	return l.doc.Anchor(t.link)
}

// appendOthers adds a target's texts, all but one.
func (a *anchorTexts) appendOthers(list []string, t *target, but string) []string {
	for i := t.first; i != 0; i = a.texts[i-1].next {
		if text := a.texts[i-1].text; text != but {
			list = append(list, text)
		}
	}
	return list
}
