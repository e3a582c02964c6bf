package sitemap

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"pipecrawl/internal/lastmod"
	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// Limits on what lies below one sitemap that the user or robots.txt named.
const (
	maxNesting    = 5       // indexes within one another; the protocol allows none, and sites use two or three
	maxTreeFiles  = 50_000  // sitemaps requested
	maxChildBytes = 8 << 20 // of one index's locs

	// An index is given up after so many sitemaps in a row without a page. A
	// nested one is given up sooner, so that those listed after it are still read.
	maxEmpty       = 1000
	maxEmptyNested = 100

	maxRemembered = 200_000 // entries of one sitemap, to drop repeats by
)

// A tree is one sitemap with all below it. It is read depth first, a request at a time.
type tree struct {
	*reader
	site  string // a URL of the site whose scope it is, unless --site says; "" for a file
	files int

	scope       *weburl.Scope
	scopeOrigin string
}

func (r *reader) newTree(site string) *tree { return &tree{reader: r, site: site} }

// A yield is what a sitemap and those below it gave.
type yield struct {
	read  bool // it is a sitemap, or was asked for before
	pages int
}

// visit reads the sitemap at a URL and all below it. Depth counts the indexes above it.
func (t *tree) visit(ctx context.Context, req web.Request, depth int) (yield, error) {
	if !t.seen.add(req.URL) {
		return yield{read: true}, nil
	}
	t.files++
	body, err := download(ctx, t.Client, req)
	if err != nil {
		return yield{}, err
	}
	if body.url != req.URL && !t.seen.add(body.url) {
		return yield{read: true}, body.Close()
	}
	if t.site == "" && depth == 0 {
		t.site = body.url
	}
	list, err := t.list(body.url, func(visit func(entry) error) error { return parse(body, visit) })
	_ = body.Close() // only read from
	if err != nil {
		return yield{}, err
	}
	return t.descend(ctx, list, depth)
}

// local reads a sitemap that is a file, and all below it.
func (t *tree) local(ctx context.Context, name string, text document) error {
	if strings.HasPrefix(strings.ToLower(name), "http") {
		name = "./" + name // as "from", it must not pass for a page on the web
	}
	list, err := t.list(name, text.parse)
	if err == nil {
		_, err = t.descend(ctx, list, 0)
	}
	return err
}

// child is visit for a sitemap that a site named: one that cannot be read is only a warning.
func (t *tree) child(ctx context.Context, loc, from string, depth int) (yield, error) {
	url, err := resolve(from, loc)
	if err != nil {
		t.warn(from, fmt.Errorf("its sitemap %.80q is %w", weburl.Redact(loc), err))
		return yield{}, nil
	}
	result, err := t.visit(ctx, web.Request{URL: url, From: from}, depth)
	if isUnreadable(err) {
		t.warn(url, err)
		err = nil
	}
	return result, err
}

func (t *tree) descend(ctx context.Context, list *contents, depth int) (yield, error) {
	total, empty := yield{read: true, pages: list.pages}, 0
	for i, loc := range list.children {
		if limit := t.limit(depth, empty); limit != nil {
			t.giveUp(list.from, limit, len(list.children)-i, depth)
			break
		}
		before := t.files
		result, err := t.child(ctx, loc, list.from, depth+1)
		if err != nil {
			return total, err
		}
		if total.pages, empty = total.pages+result.pages, empty+t.files-before; result.pages > 0 {
			empty = 0
		}
	}
	return total, nil
}

func (t *tree) limit(depth, empty int) error {
	switch {
	case depth >= maxNesting:
		return fmt.Errorf("indexes nest deeper than the limit of %d", maxNesting)
	case t.files > maxTreeFiles:
		return fmt.Errorf("the limit of %d sitemaps under one index is reached", maxTreeFiles)
	case empty >= maxEmpty || depth > 0 && empty >= maxEmptyNested:
		return errEmpty(empty)
	}
	return nil
}

func errEmpty(n int) error { return fmt.Errorf("%d sitemaps in a row gave no page", n) }

// giveUp always warns about a topmost index, however many warnings came before.
func (r *reader) giveUp(index string, limit error, left, depth int) {
	err := fmt.Errorf("%w; %s of its list not read", limit, plural(left, "sitemap"))
	if depth == 0 {
		r.Warn("%.200s: %v", index, err)
	} else {
		r.warn(index, err)
	}
}

// contents is what one sitemap held.
type contents struct {
	from       string
	pages      int
	children   []string
	childBytes int
	written    digests
}

// list writes a sitemap's pages and returns its children. One that breaks halfway gives what it had.
func (t *tree) list(from string, each func(func(entry) error) error) (*contents, error) {
	c := &contents{from: from, written: digests{}}
	err := each(func(e entry) error {
		if e.child {
			return c.addChild(e.loc)
		}
		return t.write(c, e)
	})
	if failure := t.out.Flush(); failure != nil { // it repeats an error of write
		return nil, failure
	}
	if found := c.pages + len(c.children); err != nil && found == 0 {
		return nil, unreadable{err}
	} else if err != nil {
		t.warn(from, fmt.Errorf("%w; kept the %s before that", err, plural(found, "URL")))
	}
	return c, nil
}

func (c *contents) addChild(loc string) error {
	if c.childBytes += len(loc); c.childBytes > maxChildBytes || len(c.children) == maxTreeFiles {
		return fmt.Errorf("the index is over the limit of %d sitemaps or %d MiB of their URLs", maxTreeFiles, maxChildBytes>>20)
	}
	c.children = append(c.children, loc)
	return nil
}

func (t *tree) write(c *contents, e entry) error {
	const keptOfInvalid = 4096
	rec := record.Record{Depth: 1, From: c.from, Kind: record.KindSitemap, Lastmod: lastmod.Normal(e.lastmod), Orphan: t.Orphan}
	switch url, err := resolve(c.from, e.loc); {
	case err == weburl.ErrScheme:
		return nil
	case err != nil:
		written := weburl.Redact(e.loc)
		rec.URL, rec.Skip = cmp.Or(written[:min(len(written), keptOfInvalid)], "@"), record.SkipInvalid
	default:
		rec.URL, rec.External, rec.Skip = t.scopeOf(url).Classify(url, rec.Depth)
	}
	if len(c.written) == maxRemembered {
		clear(c.written)
	}
	if !c.written.add(rec.URL) {
		return nil
	}
	c.pages++
	return t.out.Write(&rec)
}

// scopeOf takes each entry of a file to be on its own site: nothing says where the file is served.
func (t *tree) scopeOf(url string) *weburl.Scope {
	if origin := weburl.Origin(cmp.Or(t.site, url)); origin != t.scopeOrigin {
		t.scope, t.scopeOrigin = t.Scope.For(origin+"/"), origin
	}
	return t.scope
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
