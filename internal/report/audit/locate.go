package audit

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/sortedset"
)

// Locate gives the findings of a crawl of a folder their files and lines. It
// reads each file that has findings again, once and only as far as it must.
func (a *Audit) Locate(ctx context.Context, root string, served func(url string) (string, bool)) error {
	places := sortedset.NewSorter(sortMemory, a.crawl.TempDir())
	defer func() { _ = places.Close() }() // only scratch space

	var row int
	var url, name, target, lastURL, file string
	var marks *lines
	root = relativeToWorkDir(root)
	q := crawldb.Q("SELECT rowid, url, name, target FROM " + a.table + " ORDER BY url")
	err := a.db.Each(ctx, q, []any{&row, &url, &name, &target}, func() error {
		if url != lastURL {
			lastURL, file = url, ""
			if path, found := served(url); found {
				file = filepath.Join(root, filepath.FromSlash(path))
				marks = newLines(url, func() ([]byte, error) { return readText(file) })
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

// readText returns a file in UTF-8, as the crawl read it.
func readText(file string) ([]byte, error) {
	raw, err := os.ReadFile(file)
	if err != nil || utf8.Valid(raw) {
		return raw, err
	}
	encoding, _ := htmldoc.Charset(raw, "text/html", "")
	return encoding.NewDecoder().Bytes(raw)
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
