package sitemap

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one sitemap that is read. Real ones overstep the protocol's, so these are wider.
const (
	maxReadSize = 128 << 20 // at every layer of compression
	maxLayers   = 3
	maxToken    = 2 << 20  // a tag, or the text between two; a tag of attributes costs 25 times its size
	maxField    = 64 << 10 // a line of a text sitemap, and what is kept of an element's text
)

var (
	errNotSitemap = errors.New("not a sitemap")
	errTooLarge   = fmt.Errorf("larger than the limit of %d MiB", maxReadSize>>20)
	errLongToken  = fmt.Errorf("a tag or text is longer than the limit of %d MiB", maxToken>>20)
	errLongLine   = fmt.Errorf("a line is longer than the limit of %d KiB", maxField>>10)
)

// An entry is a page that a sitemap lists or, in an index, a child sitemap. Its fields are as written.
type entry struct {
	loc, lastmod string
	alternates   []string // its translations
	child        bool
	fault        string // what a strict reader would refuse
}

// parse streams a sitemap of any form, which it tells by content alone: names
// and media types are too often wrong. Entries before an error have been visited.
func parse(raw io.Reader, visit func(entry) error) error {
	text, err := openText(raw)
	if err != nil {
		return err
	}
	return text.parse(visit)
}

// A document is a file's text in UTF-8.
type document struct {
	io.Reader
	isXML bool
}

func (d document) parse(visit func(entry) error) error {
	if d.isXML {
		return parseXML(d, visit)
	}
	return parseList(d, visit)
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

var xmlStart = regexp.MustCompile(`^<|<(\?xml|urlset|sitemapindex)\s`) // also after a server's warning in plain text

func openText(raw io.Reader) (document, error) {
	plain, err := gunzip(raw)
	if err != nil {
		return document{}, err
	}
	var declared transform.Transformer = transform.Nop
	if match := declaredEncoding.FindSubmatch(peek(plain)); match != nil {
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
		if enc, name := charset.Lookup(string(match[1])); enc != nil && !strings.HasPrefix(name, "utf-") {
			declared = enc.NewDecoder()
		}
	}
	text := bufio.NewReader(transform.NewReader(plain, unicode.BOMOverride(declared)))
	for blankLines := 0; ; {
		if c, _, err := text.ReadRune(); c == '\n' {
			blankLines = min(blankLines+1, maxField)
		} else if err != nil || !strings.ContainsRune(" \t\r\uFEFF", c) {
			_ = text.UnreadRune() // after an error there is none, and the next read repeats the error
			head := peek(text)
			numbered := io.MultiReader(strings.NewReader(strings.Repeat("\n", blankLines)), text) // a list's messages name lines
			return document{numbered, !listStart.Match(head) && xmlStart.Match(head)}, nil
		}
	}
}

func gunzip(raw io.Reader) (*bufio.Reader, error) {
	for layers := 0; ; layers++ {
		r := bufio.NewReaderSize(&limited{r: raw, left: maxReadSize}, 32<<10)
		if !bytes.HasPrefix(peek(r), []byte("\x1f\x8b")) {
			return r, nil
		}
		if layers == maxLayers {
			return nil, fmt.Errorf("gzipped more than %d times", maxLayers)
		}
		var err error
		if raw, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
}

var listStart = regexp.MustCompile(`^(?i)(\{|<?https?://)`)

// peek returns the first bytes, and of a list so few that it can stream. Every
// reader here repeats its error, so the next read meets it.
func peek(r *bufio.Reader) []byte {
	head, _ := r.Peek(len("<https://"))
	if !listStart.Match(head) {
		head, _ = r.Peek(1024)
	}
	return head
}

// A limited reader fails past its limit, where io.LimitReader would feign an end.
type limited struct {
	r    io.Reader
	left int
	err  error
}

func (l *limited) Read(p []byte) (n int, _ error) {
	if l.err == nil {
		n, l.err = l.r.Read(p[:min(len(p), l.left+1)])
		if n > l.left {
			n, l.err = l.left, errTooLarge
		}
		l.left -= n
	}
	return n, l.err
}

var absoluteURL = regexp.MustCompile(`^(?i)https?://`)

// parseList reads a text sitemap: a full URL a line. Text without one is something else.
func parseList(text io.Reader, visit func(entry) error) error {
	source := &limited{r: text, left: 4 * maxReadSize} // only to learn why the text ends
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, maxField)
	lines.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
			return i + 1, data[:i], nil
		}
		return bufio.ScanLines(data, atEnd && source.err == io.EOF) // a line cut short is another URL
	})
	outcome := errNotSitemap
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); absoluteURL.Match(line) {
			outcome = visit(entry{loc: string(line)})
			if outcome != nil {
				return outcome
			}
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return cmp.Or(outcome, errLongLine)
	} else if err != nil {
		return err
	}
	return outcome
}
