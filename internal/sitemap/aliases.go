package sitemap

import (
	"encoding/binary"
	"strings"
)

// aliasMemory holds some 100,000 pages.
const aliasMemory = 12 << 20

// aliases gives pages short names, which halves what the sorts must move. Once
// its memory is spent, a new page goes by its URL; so a page always has one name.
type aliases struct {
	left  int // bytes
	names map[string]string
	pages []string
}

func newAliases(memory int) *aliases { return &aliases{left: memory, names: map[string]string{}} }

// name returns a zero byte and a number, or else the URL, which never starts so.
func (a *aliases) name(page string) string {
	if name, ok := a.names[page]; ok {
		return name
	}
	page = strings.Clone(page) // or it would keep its whole record alive
	const overhead = 64
	if a.left -= min(len(page)+overhead, a.left); a.left == 0 {
		return page
	}
	name := string(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(a.pages))))
	a.names[page], a.pages = name, append(a.pages, page)
	return name
}

func (a *aliases) page(name []byte) string {
	if name[0] != 0 {
		return string(name)
	}
	return a.pages[binary.BigEndian.Uint32(name[1:])]
}
