package sitemap

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// worldReadable is the mode of a published file: the web server is another user.
const worldReadable = 0o644

// Publish copies the sitemap in dir to webroot: its parts, then its index, so
// that a reader always finds a whole one. Unless forced, it refuses to replace
// a sitemap with one of under half its URLs, which is what a broken site gives,
// or to drop many URLs after a crawl that could not read all of its site.
func Publish(dir, webroot string, force bool, warn Warn) error {
	from, to := place{dir, crawldir.Sitemap}, place{webroot, crawldir.Sitemap}
	parts, err := from.parts()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s to publish; `sitemap write` makes one", dir, from.name)
	} else if err != nil {
		return fmt.Errorf("%s: %w", from.path(), err)
	}
	if at, _ := crawldir.Dir(dir).Position(); at.SignedIn && !force { // dir need not be a crawl's
		return errors.New("not published: the crawl was signed in, so its sitemap may list private pages; crawl again without the sign-in, or use --force")
	}
	if err := checkScripts(from); err != nil && !force {
		return err
	}
	if err := makeWebroot(webroot); err != nil {
		return err
	}
	defer lockDir(webroot)()

	if !sameContent(from.path(), to.path()) {
		if err := checkSize(from, to, force, warn); err != nil {
			return err
		}
	}
	return cmp.Or(copySitemap(from, to, parts), to.sweep())
}

// makeWebroot makes a missing directory, but not its parents: that is likelier a typing slip.
func makeWebroot(webroot string) error {
	if err := os.Mkdir(webroot, 0o755); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.Chmod(webroot, 0o755)
}

func copySitemap(from, to place, parts []string) error {
	for _, name := range append(parts, from.name) {
		if isPublished(from, to, name) {
			continue
		}
		if name != from.name && !from.owns(name) {
			return fmt.Errorf("%s lists %s, which is missing or damaged; run `sitemap write` again", from.path(), name)
		}
		if err := copyPublic(from, to, name); err != nil {
			return err
		}
	}
	return nil
}

func isPublished(from, to place, name string) bool {
	info, err := os.Stat(to.beside(name))
	return err == nil && info.Mode()&0o444 == 0o444 && sameContent(from.beside(name), to.beside(name))
}

func sameContent(a, b string) bool {
	sumA, sumB := sha256.New(), sha256.New()
	return isRegular(b) && copyFile(sumA, a) == nil && copyFile(sumB, b) == nil && bytes.Equal(sumA.Sum(nil), sumB.Sum(nil))
}

// copyPublic sends every file through the index's temporary name, so that kills leave one at most.
func copyPublic(from, to place, name string) error {
	f, err := durable.Create(to.path(), worldReadable)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := os.Chmod(f.Temp(), worldReadable); err != nil { // whatever the umask
		return err
	}
	if err := copyFile(f, from.beside(name)); err != nil {
		return err
	}
	return f.CommitAs(to.beside(name))
}

// checkSize refuses a sitemap that is broken and, unless forced, one that has lost too much.
func checkSize(from, to place, force bool, warn Warn) error {
	fresh, old := counter{dir: from.dir}, counter{dir: to.dir}
	fresh.count(from.path())
	if fresh.err != nil {
		return fmt.Errorf("%w; run `sitemap write` again", fresh.err)
	}
	if force {
		return nil
	} else if !isRegular(to.path()) {
		return checkFirst(from, fresh.urls)
	}
	old.count(to.path())
	if 2*fresh.urls < old.urls {
		return fmt.Errorf("not published: the new sitemap has %s, under half of the %d in %s; check the site, or use --force",
			plural(fresh.urls, "URL"), old.urls, to.path())
	}
	if errors.Is(old.err, fs.ErrPermission) {
		return fmt.Errorf("not published: cannot count the sitemap in place: %w; use --force to replace it anyway", old.err)
	} else if old.err != nil {
		warn("could not count all of the sitemap in place: %v", old.err)
	}
	return checkLoss(from, to)
}

// A counter counts the URLs of a sitemap on disk, through any indexes.
type counter struct {
	dir     string
	urls    int
	visit   func(loc string) // if set, is called for each
	counted map[string]bool
	err     error // the first; the count goes on
}

func (c *counter) count(path string) {
	if c.counted[path] {
		return
	} else if c.counted == nil {
		c.counted = map[string]bool{}
	}
	c.counted[path] = true
	var children []string
	err := parseFile(path, func(e entry) error {
		if !e.child {
			c.urls++
			if c.visit != nil {
				c.visit(e.loc)
			}
		} else if child := c.find(e.loc); child != "" {
			children = append(children, child)
		} else if c.err == nil {
			c.err = fmt.Errorf("%s lists %.200s, which is not in %s", path, e.loc, c.dir)
		}
		return nil
	})
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", path, err)
	}
	for _, child := range children {
		c.count(child)
	}
}

// find returns the file that a URL names. The directory may be served at any
// path, so it is the longest tail of the URL's path that exists there.
func (c *counter) find(loc string) string {
	if canonical, err := weburl.Parse(loc); err == nil {
		loc = weburl.Target(canonical)
	}
	loc, _, _ = strings.Cut(loc, "?")
	tail, _ := url.PathUnescape(loc)
	for more := true; more; _, tail, more = strings.Cut(tail, "/") {
		if path := filepath.Join(c.dir, tail); filepath.IsLocal(tail) && isRegular(path) {
			return path
		}
	}
	return ""
}
