package sitemap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// ErrUnread ends a Read in which something that the user named could not be read. Each had its warning.
var ErrUnread = errors.New("a sitemap could not be read")

// ReadOptions are what Read works with.
type ReadOptions struct {
	Client *web.Client
	Scope  *weburl.Scope
	Orphan bool               // mark each entry so
	Crawl  *crawldir.Snapshot // if set, the sitemaps of its sites are read too
	Resume string             // a directory that keeps what has been read
	Unread string             // a file for the records of what could not be read
	Warn   Warn
	Hint   Warn        // what only a person who is watching wants to know
	Skip   func(error) // a line of the input that is no URL
}

// maxSites is how many sites are read at once. Each holds a connection and a file.
const maxSites = 64

// A source is where reading starts: a site's root or one sitemap.
type source struct {
	web.Request
	named bool // by the user, for whom it is an error if it cannot be read
	guess bool // there need not be a sitemap
}

// A reader reads sites side by side, and the sources of one site in turn.
type reader struct {
	ReadOptions
	sites  *errgroup.Group
	latest map[string]chan struct{} // by site: is closed when its last source is done

	// Sitemaps are downloaded side by side but parsed under this lock, so that
	// memory holds one at a time and its entries stand together.
	mu       sync.Mutex
	progress *progress
	unread   map[string]*failure
	failed   bool
	pending  error
}

// Read writes the entries of sitemaps as frontier records. A source is a site's
// root, a sitemap's URL, a sitemap file, or "-" for stdin, which holds either a
// sitemap or a list of such URLs. It reads all that it can before it returns
// ErrUnread, or an error that is web.ErrPending.
func Read(ctx context.Context, sources []string, stdin io.Reader, out io.Writer, options ReadOptions) (err error) {
	r := &reader{ReadOptions: options, latest: map[string]chan struct{}{}, unread: map[string]*failure{}}
	if r.progress, err = openProgress(r.Resume, out); err != nil {
		return err
	}
	defer r.progress.close()
	r.sites, ctx = errgroup.WithContext(ctx)
	r.sites.SetLimit(min(maxSites, r.Client.Options().Concurrency))

	err = r.startAll(ctx, sources, stdin)
	if err = cmp.Or(r.sites.Wait(), err); err != nil {
		return err
	}
	if r.pending == nil {
		err = r.complete(out)
	}
	if err == nil && r.failed {
		return ErrUnread
	}
	return cmp.Or(err, r.pending)
}

func (r *reader) startAll(ctx context.Context, sources []string, stdin io.Reader) error {
	for _, name := range sources {
		if err := r.argument(ctx, name, stdin); err != nil {
			return err
		}
	}
	if r.Crawl == nil {
		return nil
	}
	found, err := sourcesOf(r.Crawl)
	for _, s := range found {
		r.start(ctx, s)
	}
	return err
}

func (r *reader) complete(out io.Writer) error {
	if err := r.progress.copyEntries(out); err != nil || r.Unread == "" {
		return err
	}
	var lines []byte
	for _, url := range slices.Sorted(maps.Keys(r.unread)) {
		f := r.unread[url]
		rec := record.Record{URL: url, From: f.From, Status: f.Status, Error: f.Word, Detail: f.Detail}
		lines = rec.Append(lines)
	}
	return durable.WriteOutput(r.Unread, func(w io.Writer) error {
		_, err := w.Write(lines)
		return err
	})
}

// fileName matches what is a file even if none exists: sitemap.xml is not https://sitemap.xml/.
var fileName = regexp.MustCompile(`(?i)^[^/]*\.(xml|gz|zst|txt|rss|atom)$`)

func (r *reader) argument(ctx context.Context, name string, stdin io.Reader) error {
	if name == "-" {
		return r.local(ctx, "stdin", stdin, true)
	}
	info, missing := os.Stat(name)
	url, user, err := weburl.Typed(name)
	switch {
	case missing == nil && !info.IsDir() || fileName.MatchString(name):
		return r.file(ctx, name)
	case err != nil:
		return r.reject("no such sitemap file, and %v", err)
	}
	return r.named(ctx, &record.Record{URL: url, User: user})
}

func (r *reader) file(ctx context.Context, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return r.reject("%.200s: %v", name, errors.Unwrap(err))
	}
	defer func() { _ = f.Close() }() // only read from
	return r.local(ctx, name, f, false)
}

// local reads a file, or else stdin, where anything but XML is a list of sources.
func (r *reader) local(ctx context.Context, name string, raw io.Reader, orList bool) error {
	plain, err := record.Decompress(raw)
	if err != nil {
		return r.reject("%.200s: %v", name, err)
	}
	defer func() { _ = plain.Close() }() // only read from
	text, err := openText(plain)
	if err != nil {
		return r.reject("%.200s: %v", name, err)
	}
	if orList && !text.isXML {
		return eachRecord(record.Open(nil, text, r.Skip), func(rec *record.Record) error { return r.named(ctx, rec) })
	}
	return r.walkUntilFinal(name, true, func(w *walk) error { return w.local(ctx, name, text) })
}

// reject reports an argument that cannot be read, and lets the others go on.
func (r *reader) reject(format string, args ...any) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Warn(format, args...)
	r.failed = true
	return nil
}

func (r *reader) named(ctx context.Context, rec *record.Record) error {
	r.Client.Note(rec)
	r.start(ctx, source{Request: web.Request{URL: rec.URL, From: rec.From}, named: true})
	return ctx.Err()
}

func (r *reader) start(ctx context.Context, s source) {
	site := weburl.Site(s.URL)
	before, done := r.latest[site], make(chan struct{})
	r.latest[site] = done
	r.sites.Go(func() error {
		defer close(done)
		if before != nil {
			<-before
		}
		return r.walkUntilFinal(s.URL, s.named, func(w *walk) error { return w.source(ctx, s) })
	})
}

// walkUntilFinal walks a source until no sitemap is left to ask again, and
// reports what the last walk met. It returns only what must end the tool.
func (r *reader) walkUntilFinal(name string, named bool, from func(*walk) error) error {
	w := r.newWalk(false)
	err := from(w)
	for err == nil && w.undecided {
		w = r.newWalk(true)
		err = from(w)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	var own *failure
	switch {
	case errors.Is(err, web.ErrPending):
		r.pending = fmt.Errorf("%.200s: %w; run the same command again later", name, err)
		if r.Resume != "" {
			return nil // the run that finishes meets the same failures
		}
	case errors.As(err, &own):
		w.report(name, own, true)
		r.failed = r.failed || named
	case err != nil:
		return err
	}
	r.show(name, w.reports)
	return nil
}

// maxWarnings keeps an index of broken children from filling cron's mail.
const maxWarnings = 20

func (r *reader) show(name string, reports []report) {
	warnings := 0
	for _, rep := range reports {
		if r.unread[rep.url] != nil && !rep.always {
			continue // another source has led to it
		}
		if absoluteURL.MatchString(rep.url) {
			r.unread[rep.url] = rep.failure
		}
		if !rep.always {
			warnings++
		}
		if rep.always || warnings <= maxWarnings {
			r.Warn("%.200s: %v", rep.url, rep.failure)
		}
	}
	if more := warnings - maxWarnings; more > 0 {
		r.Warn("%.200s: %s not shown", name, plural(more, "more warning"))
	}
}
