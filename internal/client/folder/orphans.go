package folder

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 16 << 20

// Orphans visits the URL of each HTML file that is served for none of the URLs that recorded
// notes. It passes over hidden files, and the directory except, which it also uses for sorting.
func (f *Folder) Orphans(except string, recorded func(note func(url string) error) error, visit func(url string) error) error {
	// A file's name is followed by "served" or by "unseen", which sorts later.
	names := sortedset.NewSorter(sortMemory, except)
	defer names.Close()
	err := recorded(func(url string) error {
		if name, ok := f.File(url); ok {
			return names.Add([]byte(name+"\x00served"), nil)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.walk(except, func(name string) error { return names.Add([]byte(name+"\x00unseen"), nil) }); err != nil {
		return err
	}
	served := ""
	return names.Each(func(key, _ []byte) error {
		name, mark, _ := strings.Cut(string(key), "\x00")
		if mark == "served" || name == served {
			served = name
			return nil
		}
		return visit(f.urlOf(name))
	})
}

func (f *Folder) walk(except string, visit func(name string) error) error {
	skipped, _ := os.Stat(except) // if it is not there, nothing is the same file
	return fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if info, err := entry.Info(); hidden || err == nil && os.SameFile(info, skipped) {
				return fs.SkipDir
			}
			return nil
		}
		if mode, ok, err := f.find(path.Dir(name), entry.Name()); hidden || !isHTML(name) || !ok || !mode.IsRegular() {
			return err
		}
		return visit(name)
	})
}

// urlOf names an index file by its directory.
func (f *Folder) urlOf(name string) string {
	url := f.url + weburl.Escape(name, func(c byte) bool { return c <= ' ' || c > '~' || strings.IndexByte("%?#\\", c) >= 0 })
	if canonical, err := weburl.Parse(url); err == nil {
		url = canonical
	}
	if base := path.Base(name); slices.Contains(indexNames, base) {
		if served, _ := f.File(strings.TrimSuffix(url, base)); served == name {
			return strings.TrimSuffix(url, base)
		}
	}
	return url
}
