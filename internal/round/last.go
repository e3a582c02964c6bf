package round

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/snappy"

	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

// Last is the index of the last round. It is safe for concurrent use.
type Last struct {
	indexNote
	blocks *os.File
	set    *sortedset.Set

	mu      sync.Mutex
	finders map[string]*sortedset.Finder // by kind of block, so that each moves onward
}

// OpenLast opens what Index made.
func OpenLast(dir string) (*Last, error) {
	set, err := sortedset.Open(filepath.Join(dir, placesDir), "")
	if err != nil {
		return nil, err
	}
	l := &Last{set: set, finders: map[string]*sortedset.Finder{}}
	for _, kind := range []string{pageBlock, linksBlock, checkedBlock, bodyBlock} {
		l.finders[kind] = set.Finder()
	}
	if json.Unmarshal(set.Note, &l.indexNote) != nil {
		err = fmt.Errorf("%s is not the index of a round, which crawl makes", dir)
	} else {
		l.blocks, err = os.Open(filepath.Join(dir, blocksFile))
	}
	if err != nil {
		set.Close()
		return nil, err
	}
	return l, nil
}

// Close lets go of the files.
func (l *Last) Close() {
	l.set.Close()
	_ = l.blocks.Close() // only read from
}

// Page returns the last round's answer to a frontier entry, marked Unchanged
// and with the entry's own fields, or nil if that answer cannot stand for a new
// one. CheckOnly says that the body is not to be read.
func (l *Last) Page(entry *record.Record, checkOnly bool) (*record.Record, error) {
	kind := pageBlock
	if !entry.Followed() || checkOnly && !entry.CheckedOnly() {
		kind = checkedBlock
	}
	line, err := l.block(kind, entry.URL)
	if line == nil {
		return nil, err
	}
	page := new(record.Record)
	if err := page.Decode(line); err != nil || kind == pageBlock && !l.sameLinks(page, entry) {
		return nil, err
	}
	if kind == pageBlock && l.Bodies {
		if _, size, err := l.find(bodyBlock, entry.URL); size == 0 {
			return nil, err
		}
	}
	page.Depth, page.From, page.Kind, page.Anchor, page.Rel = entry.Depth, entry.From, entry.Kind, entry.Anchor, entry.Rel
	page.External, page.Skip, page.Lastmod, page.Orphan = entry.External, entry.Skip, entry.Lastmod, entry.Orphan
	page.Place, page.Check, page.Unknown, page.Unchanged = entry.Place, entry.Check, entry.Unknown, true
	return page, nil
}

// sameLinks reports whether reading the page as this entry would give the links that it gave then.
func (l *Last) sameLinks(page, entry *record.Record) bool {
	return (page.Kind == record.KindAsset) == (entry.Kind == record.KindAsset) && page.Check == entry.Check &&
		(!l.MaxDepth || page.Depth == entry.Depth)
}

// AppendLinks appends the link records of a page that Page returned.
func (l *Last) AppendLinks(out []byte, page *record.Record) ([]byte, error) {
	if page.Links == 0 {
		return out, nil
	}
	lines, err := l.block(linksBlock, page.URL)
	if err != nil {
		return out, err
	} else if lines == nil {
		return out, fmt.Errorf("%s is marked unchanged, but the last round does not have it", page.URL)
	}
	var link record.Record
	for line := range bytes.Lines(lines) {
		if err := link.Decode(line[:len(line)-1]); err != nil {
			return out, err
		}
		if link.Depth == page.Depth+1 && link.Orphan == page.Orphan { // then it is so from the first link on
			return append(out, lines...), nil
		}
		link.Depth, link.Orphan = page.Depth+1, page.Orphan
		out = link.Append(out)
	}
	return out, nil
}

// Body returns the body that the last round kept of a page, if any.
func (l *Last) Body(url string) ([]byte, error) { return l.block(bodyBlock, url) }

// find returns a size of 0 where there is no block.
func (l *Last) find(kind, url string) (offset, size uint64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	place, _, err := l.finders[kind].Get([]byte(kind + url))
	offset, n := binary.Uvarint(place)
	size, _ = binary.Uvarint(place[n:])
	return offset, size, err
}

func (l *Last) block(kind, url string) ([]byte, error) {
	offset, size, err := l.find(kind, url)
	if size == 0 {
		return nil, err
	}
	block := make([]byte, size)
	_, err = l.blocks.ReadAt(block, int64(offset))
	packed, sum := block[:size-crc32.Size], block[size-crc32.Size:]
	if err == nil && crc32.ChecksumIEEE(packed) != binary.LittleEndian.Uint32(sum) {
		err = errors.New("a checksum is wrong")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); start the round anew with --fresh", l.blocks.Name(), err)
	}
	return snappy.Decode(nil, packed)
}
