package sitemap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// ErrUnread ends a Read in which something that the user named could not be read. Each had its warning.
var ErrUnread = errors.New("a sitemap could not be read")

// ReadOptions are what Read works with.
type ReadOptions struct {
	Client *web.Client
	Scope  *weburl.Scope
	Orphan bool // mark each entry so
	Warn   Warn
	Hint   Warn        // what only a person who is watching wants to know
	Skip   func(error) // a line of the input that is no URL
}

// An unreadable is a fault of one sitemap or its host, which spares the others.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

type reader struct {
	ReadOptions
	out      *record.Writer
	seen     digests // the sitemaps that were asked for
	warnings int     // about the present source
	failed   bool
	pending  error
}

// Read writes the entries of sitemaps as frontier records. A source is a site's
// root, a sitemap's URL, a sitemap file, or "-" for stdin, which holds either a
// sitemap or a list of such URLs. It reads all that it can before it returns
// ErrUnread, or an error that is web.ErrPending.
func Read(ctx context.Context, sources []string, stdin io.Reader, out io.Writer, options ReadOptions) error {
	r := &reader{ReadOptions: options, out: record.NewWriter(out), seen: digests{}}
	for _, source := range sources {
		if err := r.source(ctx, source, stdin); err != nil {
			return err
		}
	}
	if r.failed {
		return ErrUnread
	}
	return r.pending
}

// fileName matches what is a file even if none exists: sitemap.xml is not https://sitemap.xml/.
var fileName = regexp.MustCompile(`(?i)^[^/]*\.(xml|gz|zst|txt|rss|atom)$`)

func (r *reader) source(ctx context.Context, name string, stdin io.Reader) error {
	if name == "-" {
		return r.finish("stdin", r.local(ctx, "stdin", stdin, true))
	}
	info, missing := os.Stat(name)
	url, user, err := weburl.Typed(name)
	switch {
	case missing == nil && !info.IsDir() || fileName.MatchString(name):
		return r.finish(name, r.file(ctx, name))
	case err != nil:
		r.Warn("no such sitemap file, and %v", err)
		r.failed = true
		return nil
	}
	return r.remote(ctx, &record.Record{URL: url, User: user})
}

// local reads a file, or else stdin, where anything but XML is a list of sources.
func (r *reader) local(ctx context.Context, name string, raw io.Reader, orList bool) error {
	plain, err := record.Decompress(raw)
	if err != nil {
		return unreadable{err}
	}
	defer func() { _ = plain.Close() }() // only read from
	text, err := openText(plain)
	if err != nil {
		return unreadable{err}
	}
	if orList && !text.isXML {
		return eachRecord(record.Open(nil, text, r.Skip), func(rec *record.Record) error { return r.remote(ctx, rec) })
	}
	return r.newTree("").local(ctx, name, text)
}

func (r *reader) file(ctx context.Context, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return unreadable{errors.Unwrap(err)}
	}
	defer func() { _ = f.Close() }() // only read from
	return r.local(ctx, name, f, false)
}

func (r *reader) remote(ctx context.Context, rec *record.Record) error {
	r.Client.Note(rec)
	req := web.Request{URL: rec.URL, From: rec.From}
	if weburl.Target(req.URL) == "/" {
		return r.finish(req.URL, r.site(ctx, req))
	}
	_, err := r.newTree("").visit(ctx, req, 0)
	if errors.Is(err, errNotSitemap) {
		err = fmt.Errorf("%w; to look for the site's sitemaps, give its root, %s/", err, weburl.Origin(req.URL))
	}
	return r.finish(req.URL, err)
}

// site reads the sitemaps that robots.txt names or, if none of them can be read, /sitemap.xml.
func (r *reader) site(ctx context.Context, root web.Request) error {
	if found, err := r.declared(ctx, root); found || err != nil {
		return err
	}
	usual := web.Request{URL: root.URL + "sitemap.xml", From: root.From}
	switch _, err := r.newTree(root.URL).visit(ctx, usual, 0); {
	case !isUnreadable(err):
		return err
	case absent(err):
		r.Hint("%s has no sitemap: robots.txt names none that can be read, and /sitemap.xml: %v", root.URL, err)
	default:
		r.warn(usual.URL, err)
	}
	return nil
}

// declared reads the sitemaps that robots.txt names, each within limits of its own.
func (r *reader) declared(ctx context.Context, root web.Request) (found bool, _ error) {
	locs, err := r.Client.Sitemaps(ctx, root)
	if err = asUnreadable(err); err != nil && !(isUnreadable(err) && r.Client.Options().IgnoreRobots) {
		return false, err
	}
	robots, empty := root.URL+"robots.txt", 0
	for i, loc := range locs {
		if empty == maxEmptyNested {
			r.giveUp(robots, errEmpty(empty), len(locs)-i, 0)
			break
		}
		result, err := r.newTree(root.URL).child(ctx, loc, robots, 0)
		if err != nil {
			return found, err
		}
		if found, empty = found || result.read, empty+1; result.pages > 0 {
			empty = 0
		}
	}
	return found, nil
}

// finish takes note of how a source ended, and returns only what must end the tool.
func (r *reader) finish(name string, err error) error {
	if more := r.warnings - maxWarnings; more > 0 {
		r.Warn("%.200s: %s not shown", name, plural(more, "more warning"))
	}
	r.warnings = 0
	switch {
	case errors.Is(err, web.ErrPending):
		r.pending = fmt.Errorf("%.200s: %w; run the same command again later", name, err)
	case isUnreadable(err):
		r.Warn("%.200s: %v", name, err)
		r.failed = true
	default:
		return err
	}
	return nil
}

// maxWarnings keeps an index of broken children from filling cron's mail.
const maxWarnings = 20

func (r *reader) warn(name string, err error) {
	if r.warnings++; r.warnings <= maxWarnings {
		r.Warn("%.200s: %v", name, err)
	}
}

func isUnreadable(err error) bool { return errors.As(err, new(unreadable)) }
