package result

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
)

// A Source is where an entry's record comes from. Of a URL's records, that of the least source counts.
type Source byte

// The values of Source.
const (
	Crawled Source = iota // a page of a level
	Checked               // an answer of the outbound check; it is marked External
	Held                  // a link that is still held; it has the error "unchecked"
)

// Why the sitemap lacks a URL of urls.txt.
const (
	Redirect     = "redirect"
	Refresh      = "refresh"
	Service      = "service"
	Secret       = "secret"
	SoftNotFound = "soft-404"
	NotDocument  = "type"
	NoIndex      = "noindex"
	InHeld       = "held"
	Canonical    = "canonical"
	Duplicate    = "duplicate"
	Length       = "length"
	Route        = "route"
)

// An Entry is all that a round knows of one URL. Its record lacks ids and fragments, which like links stay in the levels.
type Entry struct {
	record.Record
	Source Source
	Level  int
	End    End

	LeftOut    string // why the sitemap lacks it, if it is Listed
	Instead    string // what stands there for it
	LastChange string // its lastmod there

	IsStart       bool
	InSiteSitemap bool // the site's own sitemap lists it
	LikeCanonical bool // it is nearly the same as the page that it names as canonical

	Seen     string // of a checked URL: the record of same.Seen that later rounds compare with
	Replaced bool   // what is there now has nothing in common with that
}

// An End is where a URL's redirects lead, and what answers there. Without a redirect it is the URL's own answer.
type End struct {
	Path    []string // the target of each redirect
	Status  int
	Error   string
	Verdict string
}

// URL returns where the redirects end, or "" if there is none.
func (e End) URL() string {
	if len(e.Path) == 0 {
		return ""
	}
	return e.Path[len(e.Path)-1]
}

// OwnVerdict judges the URL's own answer, and follows no redirect.
func (e *Entry) OwnVerdict() string {
	if e.Source == Checked {
		return verdict.OfOutbound(&e.Record)
	}
	return verdict.Of(&e.Record)
}

// Listed reports whether the URL has a line in urls.txt.
func (e *Entry) Listed() bool { return verdict.Listed(&e.Record) }

// InSitemap reports whether our sitemap has the URL.
func (e *Entry) InSitemap() bool { return e.Listed() && e.LeftOut == "" }

// Indexable reports whether it is an HTML page that a search engine may index.
func (e *Entry) Indexable() bool {
	switch e.LeftOut {
	case "", InHeld, Duplicate, Length, Route:
		return e.Listed() && e.HTML()
	case Secret:
		return e.HTML() && (e.Canonical == "" || e.Canonical == e.URL)
	}
	return false
}

// Read reports whether the crawl knows what is at the URL: a page that it read, a redirect or an error.
func (e *Entry) Read() bool {
	return e.Source == Crawled && (e.Listed() || verdict.Requested(&e.Record) && !e.OK())
}

// rank orders the records that one URL may have: the least counts.
func (e *Entry) rank() byte {
	switch {
	case e.Source != Crawled:
		return 2 + byte(e.Source)
	case !e.Listed():
		return 2
	case !verdict.Requested(&e.Record):
		return 1
	}
	return 0
}

// An entry is stored as its rank, its source and its flags, a byte each; then its texts, each after its length; then its record.

func (e *Entry) flags() []*bool {
	return []*bool{&e.IsStart, &e.InSiteSitemap, &e.LikeCanonical, &e.Replaced}
}

func (e *Entry) append(b []byte) []byte {
	var flags byte
	for i, set := range e.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	b = append(b, e.rank(), byte(e.Source), flags)
	for _, text := range [...]string{
		strconv.Itoa(e.Level), e.LeftOut, e.Instead, e.LastChange,
		strings.Join(e.End.Path, " "), strconv.Itoa(e.End.Status), e.End.Error, e.End.Verdict, e.Seen,
	} {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	b = e.Record.Append(b)
	return b[:len(b)-len("\n")]
}

var errEntry = errors.New("an entry of the result does not decode")

func decodeEntry(value []byte) (*Entry, error) {
	const head = 3
	if len(value) < head {
		return nil, errEntry
	}
	e, rest := &Entry{Source: Source(value[1])}, value[head:]
	for i, set := range e.flags() {
		*set = value[2]&(1<<i) != 0
	}
	var level, path, status string
	for _, text := range [...]*string{&level, &e.LeftOut, &e.Instead, &e.LastChange, &path, &status, &e.End.Error, &e.End.Verdict, &e.Seen} {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, errEntry
		}
		*text, rest = string(rest[n:n+int(size)]), rest[n+int(size):]
	}
	e.Level, _ = strconv.Atoi(level)
	e.End.Status, _ = strconv.Atoi(status)
	e.End.Path = strings.Fields(path)
	return e, e.Decode(rest)
}
