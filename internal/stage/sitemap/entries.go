package sitemap

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result/lastmod"
	"pipecrawl/internal/store/sortedset"
)

// Limits on what is kept of one sitemap.
const (
	maxChildBytes = 8 << 20 // of its children's locs
	maxGuesses    = 100     // entries that are tried as children
	maxRemembered = 200_000 // entries, to drop repeats by
)

// relAlternate is the "rel" of an entry that only an xhtml:link names.
const relAlternate = "alternate"

// sitemapName matches the URLs that sitemaps commonly have, and xmlName those that one may have.
var (
	sitemapName = regexp.MustCompile(`(?i)^[^?]*/(sitemaps?/[^/?]*|[^/?]*sitemap[^/?]*)\.xml(\.gz)?(\?|$)`)
	xmlName     = regexp.MustCompile(`(?i)\.xml(\.gz)?(\?|$)`)
)

// A lister turns the entries of one sitemap into records.
type lister struct {
	*reader
	outcome    *outcome
	site       string // "" takes each entry to be on its own site: nothing says where a file is served
	ours       bool
	childBytes int
	guesses    int
	written    digests
	alternates *sortedset.Sorter // they come last, since most are entries too, and those have dates
	broken     error             // of our own files, not of the sitemap

	scope       *weburl.Scope
	scopeOrigin string
}

// list writes a sitemap's pages and saves its outcome, unless it gave nothing but
// a failure. One that breaks halfway gives what it had.
func (r *reader) list(from, site string, ours bool, each func(func(entry) error) error) (*outcome, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.progress.results[from]; known != nil && known.Final && known.MovedTo == "" && !known.failed() {
		return known, nil // by way of a redirect, or another site
	}
	l := &lister{reader: r, outcome: &outcome{URL: from}, site: site, ours: ours, written: digests{}}
	l.alternates = newSorter()
	defer closeSorter(l.alternates)

	err := each(l.add)
	if l.broken != nil {
		return nil, l.broken
	}
	if err != nil {
		l.outcome.Failure = parseFailure(err, l.outcome.entries())
	}
	if err := l.alternates.Each(func(loc, _ []byte) error { return l.write(entry{loc: string(loc)}, relAlternate) }); err != nil {
		return nil, err
	}
	l.outcome.Final = !l.outcome.failed()
	if !l.outcome.Final {
		return l.outcome, nil
	}
	return l.outcome, r.progress.commit(l.outcome)
}

func (l *lister) add(e entry) error {
	if e.child || strings.Contains(e.loc, ".xml") && sitemapName.MatchString(e.loc) {
		return l.addChild(child{Loc: e.loc})
	}
	for _, loc := range e.alternates {
		l.broken = l.alternates.Add([]byte(loc), nil)
		if l.broken != nil {
			return l.broken
		}
	}
	l.broken = l.write(e, "")
	return l.broken
}

func (l *lister) addChild(c child) error {
	l.childBytes += len(c.Loc)
	if l.childBytes > maxChildBytes || len(l.outcome.Children) == maxTreeFiles {
		return fmt.Errorf("the index is over the limit of %d sitemaps or %d MiB of their URLs", maxTreeFiles, maxChildBytes>>20)
	}
	l.outcome.Children = append(l.outcome.Children, c)
	return nil
}

func (l *lister) write(e entry, rel string) error {
	const keptOfInvalid = 4096
	rec := record.Record{Depth: 1, From: l.outcome.URL, Kind: record.KindSitemap, Rel: rel, Lastmod: lastmod.Normal(e.lastmod), Orphan: l.Orphan}
	if l.ours {
		rec.Rel, rec.Lastmod = record.RelPublished, ""
	}
	switch url, err := resolve(rec.From, e.loc); {
	case err == weburl.ErrScheme:
		return nil
	case err != nil:
		written := weburl.Redact(e.loc)
		rec.URL, rec.Skip = cmp.Or(written[:min(len(written), keptOfInvalid)], "@"), record.SkipInvalid
	default:
		rec.URL, rec.External, rec.Skip = l.scopeOf(url).Classify(url, rec.Depth)
		if rec.Followed() && l.Client.Avoids(rec.URL) {
			rec.Skip = record.SkipAction
		}
	}
	if len(l.written) == maxRemembered {
		clear(l.written)
	}
	if !l.written.add(rec.URL) {
		return nil
	}
	if l.site != "" && l.guesses < maxGuesses && rec.Followed() && strings.Contains(rec.URL, ".xml") && xmlName.MatchString(rec.URL) {
		l.guesses++
		l.outcome.Children = append(l.outcome.Children, child{Loc: rec.URL, Guess: true})
	}
	l.outcome.Pages++
	return l.progress.entries.Write(&rec)
}

func (l *lister) scopeOf(url string) *weburl.Scope {
	if origin := weburl.Origin(cmp.Or(l.site, url)); origin != l.scopeOrigin {
		l.scope, l.scopeOrigin = l.Scope.For(origin+"/"), origin
	}
	return l.scope
}

// resolve reads a loc as a link of the sitemap at from. In a file it must be absolute.
func resolve(from, loc string) (string, error) {
	if absoluteURL.MatchString(from) {
		return weburl.Resolve(from, loc)
	}
	return weburl.Parse(loc)
}

// digests is a set of URLs that costs the same for any length.
type digests map[[16]byte]struct{}

// add reports whether url is new.
func (d digests) add(url string) bool {
	sum, before := sha256.Sum256([]byte(url)), len(d)
	d[[16]byte(sum[:16])] = struct{}{}
	return len(d) > before
}
