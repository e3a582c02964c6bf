package sitemap

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/pflag"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/durable"
)

// The protocol's limits for one file, an index included. The size is before compression.
const (
	maxFileEntries = 50_000
	maxFileSize    = 50 << 20
)

const (
	declaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"
	namespace   = ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"`
	urlsetStart = declaration + "<urlset" + namespace + ">\n"
	urlsetEnd   = "</urlset>\n"
	indexStart  = declaration + "<sitemapindex" + namespace + ">\n"
	indexEnd    = "</sitemapindex>\n"

	translatedStart = declaration + "<urlset" + namespace + ` xmlns:xhtml="http://www.w3.org/1999/xhtml">` + "\n"
)

// A canonical URL, once escaped, holds no other character that XML reserves.
var escapeXML = strings.NewReplacer("&", "&amp;", "'", "&apos;").Replace

// A Format says how a sitemap's parts are stored and served.
type Format struct {
	Base string // the URL of their directory, ending in "/"; "" is the root of the origin with most pages
	Gzip bool
}

// Register defines the flags of a Format.
func (f *Format) Register(flags *pflag.FlagSet) {
	flags.Func("base", "the `URL` under which a sitemap's parts will be served (default: the site's root)", f.setBase)
	flags.BoolVar(&f.Gzip, "gzip", false, "compress a sitemap's parts; its index stays plain")
}

func (f *Format) setBase(typed string) error {
	if strings.HasPrefix(typed, "/") || strings.Contains(typed, "?") {
		return errors.New("want a directory's full URL, such as https://example.com/maps/")
	}
	url, _, err := weburl.Typed(typed)
	f.Base = strings.TrimSuffix(url, "/") + "/"
	return err
}

// A writer splits sorted pages into parts. A lone plain part becomes the sitemap itself.
type writer struct {
	to     place
	format Format
	start  string // of each part
	open   *part
	names  []string // of the finished parts
	total  int

	origin, mainOrigin string
	pages, mainPages   int // of those origins
}

func (w *writer) add(loc, elements string) (err error) {
	entry := "<url><loc>" + escapeXML(loc) + "</loc>" + elements + "</url>\n"
	origin := weburl.Origin(loc)
	if w.open != nil && (origin != w.origin || !w.open.fits(entry)) {
		if err := w.finishPart(); err != nil {
			return err
		}
	}
	if w.open == nil {
		if w.open, err = createPart(w.to.path(), w.start, w.format.Gzip); err != nil {
			return err
		}
	}
	w.count(origin)
	return w.open.add(entry)
}

func (w *writer) count(origin string) {
	if origin != w.origin {
		w.origin, w.pages = origin, 0
	}
	w.total++
	w.pages++
	if w.pages > w.mainPages {
		w.mainOrigin, w.mainPages = origin, w.pages
	}
}

func (w *writer) finishPart() error {
	if len(w.names) == maxFileEntries {
		return fmt.Errorf("%s would need over %d parts, which no index may list; write a sitemap for each site", w.to.name, maxFileEntries)
	}
	if err := w.open.end(); err != nil {
		return err
	}
	name := w.to.partName(len(w.names)+1, w.open.sum, w.format.Gzip)
	if err := w.open.file.CommitAs(w.to.beside(name)); err != nil {
		return err
	}
	w.open, w.names = nil, append(w.names, name)
	return nil
}

// commit switches from the old sitemap to the new one, if that has a page.
func (w *writer) commit() error {
	switch {
	case w.open == nil:
		return nil
	case len(w.names) == 0 && !w.format.Gzip:
		if err := w.open.end(); err != nil {
			return err
		}
		return w.open.file.Commit()
	}
	if err := w.finishPart(); err != nil {
		return err
	}
	return durable.Write(w.to.path(), 0o666, w.writeIndex)
}

func (w *writer) writeIndex(out io.Writer) error {
	base := w.format.Base
	if base == "" {
		base = w.mainOrigin + "/"
	}
	text := []byte(indexStart)
	for _, name := range w.names {
		text = fmt.Appendf(text, "<sitemap><loc>%s</loc></sitemap>\n", escapeXML(weburl.Strict(base+name)))
	}
	_, err := out.Write(append(text, indexEnd...))
	return err
}

func (w *writer) discard() {
	if w.open != nil {
		w.open.file.Discard()
	}
}

// A part is one <urlset> file while it is written.
type part struct {
	file          *durable.File
	sum           hash.Hash // of the file as stored
	zip           *gzip.Writer
	text          *bufio.Writer
	entries, size int
}

func createPart(path, start string, compress bool) (*part, error) {
	file, err := durable.Create(path, 0o666)
	if err != nil {
		return nil, err
	}
	p := &part{file: file, sum: sha256.New(), size: len(start + urlsetEnd)}
	out := io.MultiWriter(file, p.sum)
	if compress {
		p.zip = gzip.NewWriter(out)
		out = p.zip
	}
	p.text = bufio.NewWriter(out)
	_, err = p.text.WriteString(start)
	return p, err
}

func (p *part) fits(entry string) bool {
	return p.entries < maxFileEntries && p.size+len(entry) <= maxFileSize
}

func (p *part) add(entry string) error {
	p.entries, p.size = p.entries+1, p.size+len(entry)
	_, err := p.text.WriteString(entry)
	return err
}

func (p *part) end() error {
	_, _ = p.text.WriteString(urlsetEnd) // Flush returns its error
	if err := p.text.Flush(); err != nil || p.zip == nil {
		return err
	}
	return p.zip.Close()
}
