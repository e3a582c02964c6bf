package weburl

import (
	"hash/maphash"
	"strings"
)

const longestMemo = 256

var memoSeed = maphash.MakeSeed()

// A Memo resolves and classifies links. Most links within a site lead where others
// have led just before, so it remembers some. The zero value is ready.
type Memo [4096]memory

type memory struct {
	Link
	scope *Scope
	depth int
}

// Follow is base.Resolve, and then scope.Link of the result, which it returns too.
func (m *Memo) Follow(base *Base, scope *Scope, href string, depth int) (resolved string, link Link, err error) {
	var known *memory
	head, tail := base.guess(href)
	if head != "" {
		known = &m[(maphash.String(memoSeed, tail)+uint64(len(head)))%uint64(len(m))]
		if known.scope == scope && known.depth == depth && spells(known.URL, head, tail) {
			return known.URL, known.Link, nil
		}
	}
	if resolved, err = base.Resolve(href); err != nil {
		return "", Link{}, err
	}
	link = scope.Link(resolved, depth)
	if known != nil && len(resolved) <= longestMemo && link.URL == resolved && spells(resolved, head, tail) {
		link.URL = strings.Clone(link.URL) // it may lie in the page, as a link or as its base
		*known = memory{link, scope, depth}
	}
	return resolved, link, nil
}

func spells(url, head, tail string) bool {
	return len(url) == len(head)+len(tail) && url[len(head):] == tail && url[:len(head)] == head
}

// guess returns two parts of a link to the base's origin, and nothing for most
// others. If together they are a canonical URL, then href leads there.
func (b *Base) guess(href string) (head, tail string) {
	tail, absolute := strings.CutPrefix(href, b.origin)
	if b.origin == "" || !absolute && (strings.HasPrefix(href, "//") || scheme(href) != "") {
		return "", ""
	}
	if i := strings.IndexByte(tail, '#'); i >= 0 {
		tail = tail[:i]
	}
	switch {
	case tail == "" || tail[0] == '?':
		return "", ""
	case absolute || tail[0] == '/':
		return b.origin, tail
	}
	return b.climb(tail)
}
