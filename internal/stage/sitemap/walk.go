package sitemap

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

// Limits on what lies below one sitemap that the user or robots.txt named.
const (
	maxNesting   = 5      // indexes within one another; the protocol allows none, and sites use two or three
	maxTreeFiles = 50_000 // sitemaps requested

	// An index is given up after so many sitemaps in a row without a page. A
	// nested one is given up sooner, so that those listed after it are still read.
	maxEmpty       = 1000
	maxEmptyNested = 100
)

// A walk goes through the sitemaps of one source, depth first and a request at
// a time. It requests only what has no result yet, so it can be repeated: after
// an interruption, and to ask again for the sitemaps that failed.
type walk struct {
	*reader
	again     bool            // ask again for those that failed
	undecided bool            // some failure is not final yet
	working   map[string]bool // the origins that have been checked
	seen      digests
	reports   []report
}

// A report is a failure for the user to see.
type report struct {
	url     string
	failure *failure
	always  bool // it is shown however many came before
}

func (r *reader) newWalk(again bool) *walk {
	return &walk{reader: r, again: again, working: map[string]bool{}, seen: digests{}}
}

func (w *walk) report(url string, f *failure, always bool) {
	w.reports = append(w.reports, report{url, f, always})
}

// source returns a *failure if the source itself cannot be read.
func (w *walk) source(ctx context.Context, s source) error {
	if w.outside(s.URL) {
		return nil
	}
	if weburl.Target(s.URL) == "/" && !s.guess {
		return w.site(ctx, s.Request)
	}
	_, err := w.newTree("").visit(ctx, s.Request, s.guess, 0)
	var f *failure
	switch {
	case !errors.As(err, &f):
	case s.guess && f.Absent:
		return nil
	case strings.HasPrefix(f.Detail, errNotSitemap.Error()):
		advised := *f
		advised.Detail += fmt.Sprintf("; to look for the site's sitemaps, give its root, %s/", weburl.Origin(s.URL))
		return &advised
	}
	return err
}

// site reads the sitemaps that robots.txt names or, if none of them can be read, /sitemap.xml.
func (w *walk) site(ctx context.Context, root web.Request) error {
	if found, err := w.declared(ctx, root); found || err != nil {
		return err
	}
	usual := web.Request{URL: root.URL + "sitemap.xml", From: root.From}
	_, err := w.newTree(root.URL).visit(ctx, usual, true, 0)
	var f *failure
	switch {
	case !errors.As(err, &f):
		return err
	case !f.Absent:
		w.report(usual.URL, f, false)
	case w.Crawl == nil:
		w.Hint("%s has no sitemap: robots.txt names none that can be read, and /sitemap.xml: %v", root.URL, f)
	}
	return nil
}

// declared reads the sitemaps that robots.txt names, each within limits of its own.
func (w *walk) declared(ctx context.Context, root web.Request) (found bool, _ error) {
	locs, err := w.Client.Sitemaps(ctx, root)
	if f := failureOf(err); f != nil && !w.Client.Options().IgnoreRobots {
		return false, f
	} else if f == nil && err != nil {
		return false, err
	}
	robots, empty := root.URL+"robots.txt", 0
	for i, loc := range locs {
		if empty == maxEmptyNested {
			w.giveUp(robots, errEmpty(empty), len(locs)-i, 0)
			break
		}
		below, err := w.newTree(root.URL).child(ctx, child{Loc: loc}, robots, 0)
		if err != nil {
			return found, err
		}
		found, empty = found || below.read, empty+1
		if below.pages > 0 {
			empty = 0
		}
	}
	return found, nil
}

// local reads a sitemap that is a file, and all below it.
func (w *walk) local(ctx context.Context, name string, text document) error {
	if strings.HasPrefix(strings.ToLower(name), "http") {
		name = "./" + name // as "from", it must not pass for a page on the web
	}
	res, err := w.list(name, "", false, text.parse)
	if err != nil {
		return err
	}
	_, err = w.newTree("").descend(ctx, res, 0)
	return err
}

func (w *walk) giveUp(index string, limit error, left, depth int) {
	w.report(index, &failure{Detail: fmt.Sprintf("%v; %s of its list not read", limit, plural(left, "sitemap"))}, depth == 0)
}

// A tree is one sitemap with all below it.
type tree struct {
	*walk
	site  string // a URL of the site whose scope it is, unless --site says; "" for a file
	files int
}

func (w *walk) newTree(site string) *tree { return &tree{walk: w, site: site} }

// A yield is what a sitemap and those below it gave.
type yield struct {
	read  bool // it is a sitemap, was met before, or is to be asked again
	pages int
}

// visit reads the sitemap at a URL and all below it. Depth counts the indexes above it.
func (t *tree) visit(ctx context.Context, req web.Request, guess bool, depth int) (yield, error) {
	if !t.seen.add(req.URL) {
		return yield{read: true}, nil
	}
	t.files++
	res, err := t.obtain(ctx, req, guess, depth)
	switch {
	case err != nil:
		return yield{}, err
	case !res.Final:
		t.undecided = true
		return yield{read: true}, nil
	case res.MovedTo != "" && !t.seen.add(res.MovedTo):
		return yield{read: true}, nil
	case res.MovedTo != "":
		res = t.outcome(res.MovedTo)
	}
	t.site = t.siteOf(res.URL, depth)
	return t.descend(ctx, res, depth)
}

// siteOf lets a sitemap that is a source by itself stand for the site at which its redirects ended.
func (t *tree) siteOf(url string, depth int) string {
	if t.site == "" && depth == 0 {
		return url
	}
	return t.site
}

// child is visit for a sitemap that a site named: one that cannot be read is only reported.
func (t *tree) child(ctx context.Context, c child, from string, depth int) (yield, error) {
	url, err := resolve(from, c.Loc)
	if err != nil {
		t.report(from, &failure{Word: record.ErrorInvalid, Detail: fmt.Sprintf("its sitemap %.80q is %v", weburl.Redact(c.Loc), err)}, false)
		return yield{}, nil
	}
	if t.outside(url) {
		return yield{}, nil
	}
	below, err := t.visit(ctx, web.Request{URL: url, From: from}, c.Guess, depth)
	if f := (*failure)(nil); errors.As(err, &f) {
		err = nil
		if !c.Guess {
			named := *f
			named.From = from
			t.report(url, &named, false)
		}
	}
	return below, err
}

func (t *tree) descend(ctx context.Context, res *outcome, depth int) (yield, error) {
	if res.failed() {
		return yield{}, res.Failure
	} else if res.Failure != nil {
		t.report(res.URL, res.Failure, false)
	}
	total, empty := yield{read: true, pages: res.Pages}, 0
	for i, c := range res.Children {
		if limit := t.limit(depth, empty); limit != nil && c.Guess {
			continue
		} else if limit != nil {
			t.giveUp(res.URL, limit, len(res.Children)-i, depth)
			break
		}
		before := t.files
		below, err := t.child(ctx, c, res.URL, depth+1)
		if err != nil {
			return total, err
		}
		total.pages, empty = total.pages+below.pages, empty+t.files-before
		if below.pages > 0 {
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
