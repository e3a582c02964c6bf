// Package round owns the index of the last round, from which the next one takes the pages that have not changed.
package round

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/snappy"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

// The index of the last round is a directory of two things:
//
//	blocks  a block for each page's record, for the lines of its links and for
//	        its kept body, compressed with Snappy, and followed by the CRC-32 of that
//	places  a sorted set: under a kind of block and a URL, its offset and size as
//	        uvarints. The links of a level that is not compressed are not copied:
//	        their place ends in the path of their file, relative to the index
//
// Frontiers are sorted too, so a level walks the places once, in order. The set
// is committed last, and the whole can be made again from the round's levels.
const (
	blocksFile = "blocks"
	placesDir  = "places"

	pageBlock    = "p"
	linksBlock   = "l"
	checkedBlock = "c" // an answer of the outbound check
	bodyBlock    = "b"
)

const sortMemory = 8 << 20

// indexNote is what the places' set says of the round.
type indexNote struct {
	MaxDepth bool `json:"max_depth"` // so the skip of a link depends on the depth of its page
	Bodies   bool `json:"bodies"`
}

// Index makes the index of a finished round, in the directory into.
func Index(old *crawldir.Snapshot, into string) error {
	if err := os.MkdirAll(into, 0o777); err != nil {
		return err
	}
	x := &indexer{dir: into, places: sortedset.NewSorter(sortMemory, into)}
	defer func() { _ = x.places.Close() }() // only scratch space
	err := durable.Write(filepath.Join(into, blocksFile), 0o666, func(w io.Writer) error {
		x.out = w
		return x.addAll(old)
	})
	if err != nil {
		return err
	}
	batch, err := sortedset.Begin(context.Background(), filepath.Join(into, placesDir), "index")
	if err != nil {
		return err
	}
	defer batch.Close()
	if err := x.places.Each(batch.Add); err != nil {
		return err
	}
	note, _ := json.Marshal(indexNote{old.Settings.MaxDepth != nil, x.bodies}) // it cannot fail
	return batch.Commit(note)
}

type indexer struct {
	dir          string
	places       *sortedset.Sorter
	out          io.Writer
	offset       uint64
	plain, block []byte
	bodies       bool
}

func (x *indexer) addAll(old *crawldir.Snapshot) error {
	err := old.Each(crawldir.Pages, func(level int, pages *record.Reader) error {
		return x.addLevel(pages, crawldir.Stored(old.Level(level, crawldir.Links)))
	})
	if err != nil {
		return err
	}
	err = old.Records(crawldir.Bodies, func(page *record.Record) error {
		x.bodies = true
		if !reusable(page) {
			return nil
		}
		return x.add(bodyBlock, page, page.Body)
	})
	if err != nil {
		return err
	}
	return old.Checked(func(hop *record.Record) error { return x.addRecord(checkedBlock, hop) })
}

func (x *indexer) addRecord(kind string, page *record.Record) error {
	x.plain = page.Append(x.plain[:0])
	return x.add(kind, page, x.plain[:len(x.plain)-1])
}

// addLevel reads the journal's two files side by side: links stand in the order of their pages.
func (x *indexer) addLevel(pages *record.Reader, linksFile string) error {
	links := record.OpenFiles(linksFile)
	defer links.Close()
	plainFile, err := filepath.Rel(x.dir, linksFile)
	if err != nil || filepath.Base(linksFile) != crawldir.Links {
		plainFile = ""
	}
	var end uint64
	return pages.Each(func(page *record.Record) error {
		if err := x.addRecord(pageBlock, page); err != nil || page.Links == 0 {
			return err
		}
		x.plain = x.plain[:0]
		for range page.Links {
			link, err := links.Line()
			if err != nil {
				return fmt.Errorf("%s lacks the links of %s (%w); start the round with --fresh", linksFile, page.URL, err)
			}
			x.plain = append(append(x.plain, link.Text...), '\n')
		}
		if plainFile == "" {
			return x.add(linksBlock, page, x.plain)
		}
		size := uint64(len(x.plain))
		end += size
		return x.addPlace(linksBlock, page, end-size, size, plainFile)
	})
}

// reusable reports whether a later round may take an answer over, and need not ask for it in full.
func reusable(page *record.Record) bool {
	v := verdict.Of(page)
	return page.Error == "" && !page.Truncated && (v == verdict.OK || v == verdict.Redirect)
}

func (x *indexer) add(kind string, page *record.Record, plain []byte) error {
	x.block = snappy.Encode(x.block[:cap(x.block)], plain)
	x.block = binary.LittleEndian.AppendUint32(x.block, crc32.ChecksumIEEE(x.block))
	size := uint64(len(x.block))
	x.offset += size
	if _, err := x.out.Write(x.block); err != nil {
		return err
	}
	return x.addPlace(kind, page, x.offset-size, size, "")
}

func (x *indexer) addPlace(kind string, page *record.Record, offset, size uint64, file string) error {
	return x.places.Add([]byte(kind+page.URL), append(binary.AppendUvarint(binary.AppendUvarint(nil, offset), size), file...))
}
