package sitemap

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/store/durable"
)

// A place is where a sitemap lies, with its parts beside it.
//
// A part's name holds a hash of its content, as in sitemap-00001-ab12cd34.xml.
// So a new part never overwrites one that the old index lists, and replacing
// the index is the one atomic switch. And a file whose name and content agree
// is known to be ours, with no list to keep, even if a killed run left it.
type place struct{ dir, name string }

var partPattern = regexp.MustCompile(`^(.+)-\d{5}-([0-9a-f]{8})\.xml(\.gz)?$`)

func (p place) path() string              { return p.beside(p.name) }
func (p place) beside(name string) string { return filepath.Join(p.dir, name) }
func (p place) stem() string              { return strings.TrimSuffix(p.name, ".xml") }

func (p place) partName(number int, sum hash.Hash, compressed bool) string {
	name := fmt.Sprintf("%s-%05d-%s.xml", p.stem(), number, shortHash(sum))
	if compressed {
		name += ".gz"
	}
	return name
}

func shortHash(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:4]) }

// owns reports whether the named file is a whole part of a sitemap in this place.
func (p place) owns(name string) bool {
	match := partPattern.FindStringSubmatch(name)
	if match == nil || match[1] != p.stem() || !isRegular(p.beside(name)) {
		return false
	}
	sum := sha256.New()
	return copyFile(sum, p.beside(name)) == nil && shortHash(sum) == match[2]
}

// parts returns the names of the files that the sitemap lists, if it is an index.
func (p place) parts() ([]string, error) {
	var names []string
	err := parseFile(p.path(), func(e entry) error {
		if !e.child {
			return fs.SkipAll
		}
		names = append(names, path.Base(e.loc))
		return nil
	})
	if err == fs.SkipAll {
		err = nil
	}
	return names, err
}

// sweep removes the parts that the sitemap does not list. It asks the file in
// place, so it is right both after a switch and after a failure to make one.
func (p place) sweep() error {
	listed, err := p.parts()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil // not ours, so nothing says which parts are stale
	}
	slices.Sort(listed)
	files, err := os.ReadDir(p.dir)
	for _, f := range files {
		if _, keep := slices.BinarySearch(listed, f.Name()); err == nil && !keep && p.owns(f.Name()) {
			err = os.Remove(p.beside(f.Name()))
		}
	}
	return err
}

// remove takes the sitemap away, and then its parts.
func (p place) remove() error {
	if err := os.Remove(p.path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return p.sweep()
}

// lockDir makes writers of one directory take turns: they share temporary names,
// and one's sweep would take the other's new parts. It leaves no file there.
func lockDir(dir string) (unlock func()) {
	lock, err := durable.OpenLocked(dir, os.O_RDONLY, durable.Lock)
	if err != nil { // some network file systems lock no directory; one writer needs no lock
		return func() {}
	}
	return func() { _ = lock.Close() }
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func copyFile(to io.Writer, path string) error {
	return withFile(path, func(r io.Reader) error {
		_, err := io.Copy(to, r)
		return err
	})
}

func withFile(path string, read func(io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only read from
	return read(f)
}

func parseFile(path string, visit func(entry) error) error {
	return withFile(path, func(r io.Reader) error { return parse(r, visit) })
}
