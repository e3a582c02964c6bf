// Package folder owns a built site on disk: which file a static host would
// serve for a URL, and which pages no URL has led to.
package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
)

// maxListed bounds the names of files that are kept in memory. A large directory counts
// as no more than a quarter of it, or it would be listed again for each of its files.
const maxListed = 100_000

var indexNames = []string{"index.html", "index.htm"}

// A Folder is a directory that stands for all URLs below one. It is safe for concurrent use.
type Folder struct {
	dir string // absolute, without symbolic links
	url string // ends in a slash

	rules    []rule
	fallback string

	mu       sync.Mutex
	listings map[string]map[string]fs.FileMode
	listed   int
}

// Open returns the folder that is the site at a URL. That may name the site's home page, or lack its last slash.
// Fallback, unless it is "", is the file for each path that has none.
func Open(dir, site, fallback string) (*Folder, error) {
	canonical, _, err := weburl.Typed(site)
	if err != nil {
		return nil, cli.Usagef("the URL of --root: %v", err)
	}
	canonical, _, _ = strings.Cut(canonical, "?")
	if target := weburl.Target(canonical); isHTML(target) {
		canonical = strings.TrimSuffix(canonical, path.Base(target))
	}
	f := &Folder{url: strings.TrimSuffix(canonical, "/") + "/"}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, cli.Usagef("--root %s is not a directory; name the one that holds the built site", dir)
	}
	if f.dir, err = filepath.Abs(dir); err == nil {
		f.dir, err = filepath.EvalSymlinks(f.dir)
	}
	if err == nil {
		f.rules, err = readRules(f.dir)
	}
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	if fallback != "" {
		f.fallback, err = NameIn(dir, fallback)
	}
	return f, err
}

// NameIn returns the name from a folder of a file in it, which is given by that name or by its own path.
func NameIn(dir, file string) (string, error) {
	top, _ := filepath.Abs(dir) // else no file is found
	own, _ := filepath.Abs(file)
	for _, path := range []string{filepath.Join(top, file), own} {
		name, _ := filepath.Rel(top, path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsLocal(name) {
			return filepath.ToSlash(name), nil
		}
	}
	return "", cli.Usagef("--fallback %s is no file of %s; name one such as index.html", file, dir)
}

// At returns the same directory as the site at another canonical URL, which ends in a slash.
func (f *Folder) At(url string) *Folder {
	return &Folder{dir: f.dir, url: url, rules: f.rules, fallback: f.fallback}
}

// URL returns the canonical URL of the folder itself, which ends in a slash.
func (f *Folder) URL() string { return f.url }

// Holds reports whether a canonical URL is the folder's to answer, as it is over http or https, with "www." or without.
func (f *Folder) Holds(url string) bool {
	target, _, _ := strings.Cut(weburl.Target(weburl.Document(url)), "?")
	return weburl.Site(url) == weburl.Site(f.url) && strings.HasPrefix(target+"/", weburl.Target(f.url))
}

// File returns the file that is served for a canonical URL, by its path from the folder, with slashes.
func (f *Folder) File(url string) (name string, ok bool) {
	if !f.Holds(url) {
		return "", false
	}
	o, err := f.decide(weburl.Document(url))
	return o.file, o.file != "" && err == nil
}

// An outcome is a status, with a file or with where it redirects.
type outcome struct {
	status         int
	file, location string
}

// decide takes the first of: a forced rule, the URL's own file, any rule, another spelling of the URL, the fallback.
func (f *Folder) decide(canonical string) (outcome, error) {
	name, redirect, err := f.resolve(canonical)
	if err != nil {
		return outcome{}, err
	}
	hasPage := name != ""
	if redirect != "" {
		other, _, _ := f.resolve(redirect) // its error shows when it is asked for
		hasPage = other != "" || weburl.Origin(redirect) != weburl.Origin(canonical)
	}
	for _, r := range f.rules {
		if to := r.destination(canonical); to != "" && (r.forced || !hasPage) {
			return f.follow(canonical, to, r.status)
		}
	}
	switch {
	case name != "":
		return outcome{status: http.StatusOK, file: name}, nil
	case redirect != "" && (hasPage || f.fallback == ""):
		return outcome{status: http.StatusMovedPermanently, location: redirect}, nil
	case f.fallback != "":
		return outcome{status: http.StatusOK, file: f.fallback}, nil
	}
	return outcome{status: http.StatusNotFound}, nil
}

// follow applies a rule. With any other status than that of a redirect, its destination is served in place.
func (f *Folder) follow(canonical, to string, status int) (outcome, error) {
	if status/100 == 3 {
		return outcome{status: status, location: to}, nil
	}
	url, err := weburl.Resolve(canonical, to)
	if err != nil || !f.Holds(url) || strings.HasPrefix(to, "/.netlify/") {
		return outcome{}, fmt.Errorf("%w, to %s", ErrProxied, to)
	}
	name, redirect, err := f.resolve(url)
	if redirect != "" {
		name, _, err = f.resolve(redirect)
	}
	if name == "" && status == http.StatusOK {
		status = http.StatusNotFound
	}
	return outcome{status: status, file: name}, err
}

// resolve returns the file for a URL that the folder holds, or else where that redirects, or neither.
func (f *Folder) resolve(canonical string) (name, redirect string, err error) {
	origin, target := weburl.Origin(f.url), weburl.Target(canonical)
	if weburl.Origin(canonical) != origin {
		return "", origin + target, nil
	}
	bare, _, _ := strings.Cut(target, "?")
	withSlash := origin + bare + "/" + target[len(bare):]
	rest, below := strings.CutPrefix(bare, weburl.Target(f.url))
	if !below {
		return "", withSlash, nil
	}
	dir, last := ".", ""
	for segment := range strings.SplitSeq(rest, "/") {
		if last != "" {
			if mode, ok, err := f.find(dir, last); !ok || !mode.IsDir() {
				return "", f.withoutSlash(canonical), err
			}
		}
		dir, last = path.Join(dir, last), unescape(segment)
	}
	candidates := indexNames
	if last != "" {
		candidates = []string{last, last + ".html"}
	}
	for _, candidate := range candidates {
		switch mode, ok, err := f.find(dir, candidate); {
		case err != nil:
			return "", "", err
		case ok && mode.IsRegular():
			return path.Join(dir, candidate), "", nil
		case ok && mode.IsDir() && candidate == last:
			redirect = withSlash
		}
	}
	return "", cmp.Or(redirect, f.withoutSlash(canonical)), nil
}

// withoutSlash returns /a for /a/ if the folder has a.html, and else "".
func (f *Folder) withoutSlash(canonical string) string {
	bare, _, _ := strings.Cut(canonical, "?")
	other, found := strings.CutSuffix(bare, "/")
	if !found || bare == f.url || strings.HasSuffix(other, "/") {
		return ""
	}
	if name, _, _ := f.resolve(other + ".html"); name == "" {
		return ""
	}
	return other + canonical[len(bare):]
}

func unescape(segment string) string {
	if name, err := url.PathUnescape(segment); err == nil {
		return name
	}
	return segment // with a stray "%"
}

// find returns the type of a directory's entry, or of what that links to. A name counts only as the
// directory lists it. So letter case is exact on any file system, and neither ".." nor a name with a slash is found.
func (f *Folder) find(dir, name string) (mode fs.FileMode, ok bool, err error) {
	listing, err := f.list(dir)
	mode, ok = listing[name]
	if mode&fs.ModeSymlink == 0 {
		return mode, ok, err
	}
	if info, err := os.Stat(filepath.Join(f.dir, dir, name)); err == nil {
		return info.Mode(), true, nil
	}
	return 0, false, nil
}

func (f *Folder) list(dir string) (map[string]fs.FileMode, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if listing := f.listings[dir]; listing != nil {
		return listing, nil
	}
	entries, err := os.ReadDir(filepath.Join(f.dir, dir))
	if err != nil {
		return nil, err
	}
	listing := make(map[string]fs.FileMode, len(entries))
	for _, entry := range entries {
		listing[entry.Name()] = entry.Type()
	}
	if f.listings == nil || f.listed > maxListed {
		f.listings, f.listed = map[string]map[string]fs.FileMode{}, 0
	}
	f.listings[dir], f.listed = listing, f.listed+min(len(listing)+1, maxListed/4)
	return listing, nil
}

func isHTML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".html" || ext == ".htm" || ext == ".xhtml"
}
