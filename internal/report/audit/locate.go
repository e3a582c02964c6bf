package audit

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/binary"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/sortedset"
)

// Locate gives the findings of a crawl of a folder their files and lines. It
// reads each file that has findings again, once.
func (a *Audit) Locate(ctx context.Context, root string, served func(url string) (string, bool)) error {
	places := sortedset.NewSorter(sortMemory, a.crawl.TempDir())
	defer func() { _ = places.Close() }() // only scratch space

	var row int
	var url, name, target, lastURL, file string
	var parser htmldoc.Parser
	marks := &lines{stop: func() {}}
	defer func() { marks.stop() }()
	root = relativeToWorkDir(root)
	q := crawldb.Q("SELECT rowid, url, name, target FROM " + a.table + " ORDER BY url")
	err := a.db.Each(ctx, q, []any{&row, &url, &name, &target}, func() error {
		if url != lastURL {
			lastURL, file = url, ""
			if path, found := served(url); found {
				file = filepath.Join(root, filepath.FromSlash(path))
				marks.stop()
				marks = openLines(&parser, url, file)
			}
		}
		i := slices.IndexFunc(a.Results, func(r *Result) bool { return r.ID == name })
		if file == "" || i < 0 {
			return nil
		}
		line := binary.BigEndian.AppendUint32(nil, uint32(marks.find(a.Results[i].at, target)))
		return places.Add(binary.BigEndian.AppendUint64(nil, uint64(row)), append(line, filepath.ToSlash(file)...))
	})
	if err != nil {
		return err
	}
	if err := a.db.Exec(ctx, crawldb.Q("CREATE TEMP TABLE place (finding INTEGER PRIMARY KEY, line INTEGER, file TEXT)")); err != nil {
		return err
	}
	a.located = true
	return a.db.Insert(ctx, "place", func(add func(...driver.Value) error) error {
		return places.Each(func(row, place []byte) error {
			return add(int64(binary.BigEndian.Uint64(row)), int64(binary.BigEndian.Uint32(place)), string(place[4:]))
		})
	})
}

// markupTypes are those of the files, besides HTML, that findings can stand in.
var markupTypes = map[string]string{".css": "text/css", ".xhtml": "application/xhtml+xml", ".xml": "text/xml", ".atom": "text/xml"}

// lines finds the marks of one file.
type lines struct {
	base  weburl.Base
	next  func() (htmldoc.Mark, bool)
	stop  func()
	first map[string]int // by a mark's name, followed by a space and its URL if it has one
}

func openLines(parser *htmldoc.Parser, url, file string) *lines {
	page := &record.Record{URL: url, Type: cmp.Or(markupTypes[strings.ToLower(filepath.Ext(file))], "text/html")}
	page.Body, _ = os.ReadFile(file) // a file that is gone has no marks
	if !utf8.Valid(page.Body) {
		encoding, _ := htmldoc.Charset(page.Body, page.Type, "")
		page.Body, _ = encoding.NewDecoder().Bytes(page.Body) // it replaces what it cannot read
	}
	own := weburl.NewBase(url, nil)
	l := &lines{base: own.Rebase(parser.Parse(page).Base), first: map[string]int{}}
	l.next, l.stop = iter.Pull(htmldoc.Marks(page))
	return l
}

// find returns 1 for what has no place of its own, and 0 if the file no longer has the link.
func (l *lines) find(at, target string) int {
	switch {
	case at == "":
		return 1
	case !strings.HasSuffix(at, " "):
		return cmp.Or(l.until(at), 1)
	case l.until(at+target) != 0:
		return l.first[at+target]
	}
	return l.first[at+withoutParameters(target)]
}

func (l *lines) until(key string) int {
	for l.first[key] == 0 {
		mark, more := l.next()
		if !more {
			break
		}
		l.first[mark.Name] = cmp.Or(l.first[mark.Name], mark.Line)
		for _, url := range l.spellings(mark.Href) {
			l.first[mark.Name+" "+url] = cmp.Or(l.first[mark.Name+" "+url], mark.Line)
		}
	}
	return l.first[key]
}

// spellings returns each form in which a finding may name a link.
func (l *lines) spellings(href string) []string {
	url, err := l.base.Resolve(href)
	switch {
	case strings.HasPrefix(href, "data:"):
		return []string{"data:"}
	case err != nil:
		return []string{weburl.Redact(href)}
	}
	_, fragment, _ := strings.Cut(href, "#")
	whole := url + "#" + showFragment(fragment)
	if !strings.ContainsAny(url, "?;") {
		return []string{url, whole}
	}
	return []string{url, whole, withoutParameters(url), withoutParameters(whole)}
}

// withoutParameters lets a link be found whose tracking parameters the crawl stripped.
func withoutParameters(url string) string {
	url, fragment, _ := strings.Cut(url, "#")
	path, _, _ := strings.Cut(withoutQuery(url), ";")
	return path + "?#" + fragment
}

// relativeToWorkDir makes a path relative if it lies below the working directory, which in a build is the repository.
func relativeToWorkDir(path string) string {
	here, _ := os.Getwd() // without it the path stays as it is
	real, _ := filepath.EvalSymlinks(here)
	for _, dir := range []string{here, real} {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
