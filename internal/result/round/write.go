package round

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result/lastmod"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 8 << 20

// What the crawl says of a URL. Of its answers, that of the least kind counts.
const (
	isListed byte = iota // the date in the site's sitemap, and no answer
	isPage
	isChecked
	isHeld
)

// Write replaces the snapshot of a crawl whose links have run out. Scope sums
// up the options that decide which pages it finds.
func Write(crawl *crawldir.Snapshot, scope string) error {
	earlier, err := Earlier(crawl.Dir)
	if err != nil {
		return err
	}
	defer earlier.Close()
	batch, err := sortedset.Begin(context.Background(), crawl.Path(crawldir.RoundSnapshot), "snapshot")
	if err != nil {
		return err
	}
	defer batch.Close()
	w := writer{Totals: Totals{Scope: scope}, earlier: earlier}
	return w.write(crawl, batch, string(crawl.Dir))
}

// Read returns the snapshot of a finished crawl. One of format 1 has none on disk, so it is made for the occasion.
func Read(crawl *crawldir.Snapshot) (*Snapshot, error) {
	if s, err := Open(crawl.Dir); s != nil || err != nil {
		return s, err
	}
	set, err := sortedset.Temporary(func(batch *sortedset.Batch) error { return new(writer).write(crawl, batch, "") })
	if err != nil {
		return nil, err
	}
	return newSnapshot(crawl.Dir, set)
}

type writer struct {
	Totals
	earlier Snapshots
	sorter  *sortedset.Sorter
	count   uint32
	value   []byte
}

func (w *writer) write(crawl *crawldir.Snapshot, batch *sortedset.Batch, tempDir string) error {
	w.Finished, w.Cut = crawl.Finished, crawl.Outcome == crawldir.MaxPages || crawl.DepthCut
	if len(crawl.Sites) > 0 {
		w.Start = crawl.Sites[0]
	}
	w.sorter = sortedset.NewSorter(sortMemory, tempDir)
	defer func() { _ = w.sorter.Close() }() // only scratch space
	if err := w.gather(crawl); err != nil {
		return err
	}
	if err := w.merge(batch); err != nil {
		return err
	}
	note, err := json.Marshal(w.Totals)
	if err != nil {
		return err
	}
	return batch.Commit(note)
}

func (w *writer) gather(crawl *crawldir.Snapshot) error {
	return errors.Join(
		crawl.Listed(func(entry *record.Record) error {
			return w.add(isListed, &record.Record{URL: entry.URL, Lastmod: entry.Lastmod})
		}),
		crawl.Records(crawldir.Pages, func(page *record.Record) error { return w.add(isPage, kept(page, false)) }),
		crawl.Checked(func(hop *record.Record) error {
			w.Outbound = true
			return w.add(isChecked, kept(hop, true))
		}),
		crawl.Records(crawldir.Held, func(link *record.Record) error {
			return w.add(isHeld, &record.Record{URL: link.URL, Error: record.ErrorUnchecked})
		}),
		crawl.Unread(func(*record.Record) error {
			w.Unread = true
			return nil
		}),
	)
}

// kept returns what a snapshot holds of a page. Its Lastmod is the server's date, until merge has judged that.
func kept(p *record.Record, outbound bool) *record.Record {
	k := &record.Record{
		URL: p.URL, Depth: p.Depth, From: p.From, Kind: p.Kind, External: outbound, Orphan: p.Orphan, Check: p.Check,
		Status: p.Status, Type: p.Type, Location: p.Location, Error: p.Error, Rendered: p.Rendered, At: p.At,
		Title: p.Title, Description: p.Description, Canonical: p.Canonical, NoIndex: p.NoIndex, Refresh: p.Refresh,
		H1: p.H1, Hash: p.Hash, MainHash: p.MainHash, Passages: p.Passages, Lastmod: lastmod.Credible(p),
	}
	if !p.HTML() {
		k.Bytes = p.Bytes // all that is known of the content
	}
	return k
}

// add sorts a later record before an earlier one of its kind: the outbound check may ask a URL twice.
func (w *writer) add(kind byte, rec *record.Record) error {
	w.count--
	w.value = rec.Append(binary.BigEndian.AppendUint32(append(w.value[:0], kind), w.count))
	return w.sorter.Add([]byte(rec.URL), w.value[:len(w.value)-1])
}

func (w *writer) merge(batch *sortedset.Batch) error {
	var listed record.Record
	var last string
	return w.sorter.Each(func(url, value []byte) (err error) {
		kind, line := value[0], value[5:]
		if kind == isListed {
			return listed.Decode(line)
		} else if string(url) == last {
			return nil
		}
		var page record.Record
		if err := page.Decode(line); err != nil {
			return err
		}
		if listed.URL == page.URL && listed.Lastmod != "" {
			page.Lastmod = listed.Lastmod
		}
		if page.Lastmod, err = w.lastmod(&page); err != nil {
			return err
		}
		last, page.At = string(url), ""
		w.tally(&page)
		w.value = page.Append(w.value[:0])
		return batch.Add(url, w.value[:len(w.value)-1])
	})
}

func (w *writer) tally(page *record.Record) {
	if w.Start == "" && page.From == "" && page.Status != 0 {
		w.Start = page.URL // a crawl of seeds alone
	}
	w.Assets = w.Assets || page.Kind == record.KindAsset
	w.MainText = w.MainText || page.MainHash != ""
	switch {
	case page.External:
	case Verdict(page) == verdict.Dead:
		w.Dead++
	case verdict.Listed(page):
		w.Pages++
		if page.HTML() {
			w.HTML++
		}
		if page.NoIndex {
			w.NoIndex++
		}
	}
}

// lastmod returns when a page's title or main text last changed. The page
// comes with the date that the site claims, which counts only while we have no
// evidence of our own: a rebuild renews the dates of pages that it left alone.
func (w *writer) lastmod(page *record.Record) (string, error) {
	if !verdict.Listed(page) {
		return "", nil
	}
	now := page.At
	if now == "" {
		now = w.Finished.UTC().Format(time.RFC3339)
	}
	isNew := false
	for _, s := range w.earlier {
		old, err := s.Page(page.URL)
		switch {
		case err != nil:
			return "", err
		case old == nil:
			isNew = isNew || !s.Cut && !s.Unread && s.Scope == w.Scope
		case !verdict.Listed(old): // an older round may have seen the same content
			isNew = isNew || Verdict(old) == verdict.Dead || old.Redirect()
		case sameContent(old, page, s.MainText):
			return old.Lastmod, nil
		case !s.MainText && old.Title == page.Title:
			return page.Lastmod, nil // what differs may lie outside the main text
		default:
			return now, nil
		}
	}
	if isNew {
		return now, nil
	}
	return page.Lastmod, nil
}

func sameContent(old, page *record.Record, mainText bool) bool {
	if old.Title != page.Title || old.Bytes != page.Bytes {
		return false
	} else if mainText {
		return old.MainHash == page.MainHash
	}
	return old.Hash == page.Hash
}
