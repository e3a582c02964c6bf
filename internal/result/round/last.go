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

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/sortedset"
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
	page, err := l.record(kind, entry.URL)
	if page == nil || !reusable(page) || kind == pageBlock && !l.sameLinks(page, entry) {
		return nil, err
	}
	if kind == pageBlock && l.Bodies {
		if body, err := l.find(bodyBlock, entry.URL); body.size == 0 {
			return nil, err
		}
	}
	page.Depth, page.From, page.Kind, page.Anchor, page.Rel = entry.Depth, entry.From, entry.Kind, entry.Anchor, entry.Rel
	page.External, page.Skip, page.Lastmod, page.Orphan = entry.External, entry.Skip, entry.Lastmod, entry.Orphan
	page.Place, page.Check, page.Unknown, page.Unchanged = entry.Place, entry.Check, entry.Unknown, true
	return page, nil
}

// Answer returns the last round's record of a URL of the site, whatever it was, or nil.
func (l *Last) Answer(url string) (*record.Record, error) { return l.record(pageBlock, url) }

func (l *Last) record(kind, url string) (*record.Record, error) {
	line, err := l.block(kind, url)
	if line == nil {
		return nil, err
	}
	page := new(record.Record)
	if err := page.Decode(line); err != nil {
		return nil, err
	}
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

// A place is where a block lies. Its size is 0 if there is none.
type place struct {
	offset, size uint64
	file         string // empty for the blocks file
}

func (l *Last) find(kind, url string) (place, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	value, _, err := l.finders[kind].Get([]byte(kind + url))
	offset, n := binary.Uvarint(value)
	size, m := binary.Uvarint(value[n:])
	return place{offset, size, string(value[n+m:])}, err
}

func (l *Last) block(kind, url string) ([]byte, error) {
	at, err := l.find(kind, url)
	if at.size == 0 {
		return nil, err
	}
	file, block := l.blocks, make([]byte, at.size)
	if at.file != "" {
		if file, err = os.Open(filepath.Join(filepath.Dir(l.blocks.Name()), at.file)); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }() // only read from
	}
	if _, err = file.ReadAt(block, int64(at.offset)); err == nil && at.file == "" {
		block, err = unpack(block)
	} else if err == nil && (block[0] != '{' || block[at.size-1] != '\n') {
		err = errors.New("its lines have moved")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); start the round anew with --fresh", file.Name(), err)
	}
	return block, nil
}

func unpack(block []byte) ([]byte, error) {
	packed, sum := block[:len(block)-crc32.Size], block[len(block)-crc32.Size:]
	if crc32.ChecksumIEEE(packed) != binary.LittleEndian.Uint32(sum) {
		return nil, errors.New("a checksum is wrong")
	}
	return snappy.Decode(nil, packed)
}
