package extract

import (
	"hash/maphash"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
)

// recentLinks remembers where anchors led, by how they were written. A relative path is remembered from one page to
// the next: a frontier is sorted, so the pages of a folder come together, and they have most of their links in common.
type recentLinks struct {
	page, firstOfFolder int // the pages are counted
	folder              folder
	slots               [1024]recent
}

// A folder is all that decides where a relative path leads.
type folder struct {
	url   string // "" if the page has a base or a charset of its own
	depth int
	scope *weburl.Scope
}

// A recent is an anchor as it was written, up to its fragment.
type recent struct {
	written string
	lasts   bool // its resolution holds for the whole folder
	resolution

	page   int // on which it was last added, as what follows
	link   *htmldoc.Link
	inMain bool
	destination
}

// enter takes the next page.
func (r *recentLinks) enter(l *linker) {
	r.page++
	f := folder{depth: l.page.Depth, scope: l.scope}
	if path, _, _ := strings.Cut(l.page.URL, "?"); l.doc.Base == "" && queryCharset(l.page.Charset) == nil {
		f.url = path[:strings.LastIndexByte(path, '/')+1]
	}
	if f != r.folder || f.url == "" {
		r.folder, r.firstOfFolder = f, r.page
	}
}

// find returns an anchor's slot, which has no link if the anchor is not known.
func (r *recentLinks) find(written string) *recent {
	slot := &r.slots[maphash.String(seed, written)%uint64(len(r.slots))]
	holds := slot.page == r.page || slot.lasts && slot.page >= r.firstOfFolder
	if !holds || slot.written != written {
		slot.written, slot.page, slot.link = written, 0, nil
	}
	return slot
}

// keep lets a slot outlast its page, if it is that of a short relative path.
func (slot *recent) keep() {
	const longest = 256
	w := slot.written
	slot.lasts = len(w) < longest && w[0] > ' ' && w[0] != '?' && w[0] != '#' && strings.IndexByte(w, ':') < 0
	if slot.lasts {
		slot.written = strings.Clone(w)
	}
}
