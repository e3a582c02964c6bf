package audit

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// Fragments are checked by a merge of two sorted sets, both keyed by the URL that is linked to:
//
//	targets: one of the bytes below, then the page's ids
//	links:   the linking page, the URL that it names, and its fragments
//
// The parts of a value are separated by zero bytes, which HTML cannot hold.
const (
	hasIDs     = 'i'
	hasSomeIDs = 's' // scripts may add more, or the body is cut short
	redirects  = 'r'
	hasNoIDs   = 'n' // it is dead, is not HTML or leads to another fragment, so its fragments mean nothing to this check

	sortMemory = 16 << 20
)

type fragmentCheck struct {
	targets, links *sortedset.Sorter
	add            func(...driver.Value) error
	unjudged       int
}

func (r *run) findFragments() error {
	f := &fragmentCheck{targets: sortedset.NewSorter(sortMemory, r.tempDir), links: sortedset.NewSorter(sortMemory, r.tempDir)}
	defer func() { _, _ = f.targets.Close(), f.links.Close() }() // only scratch space
	entries, err := r.crawl.Result()
	if err != nil {
		return err
	}
	err = r.crawl.EachRecord(crawldir.Pages, func(_ int, page *record.Record) error {
		return errors.Join(f.addTarget(page), addFragmentLinks(f.links, page))
	})
	if err != nil {
		return err
	}
	err = r.db.Insert(r.ctx, "missing_fragment", func(add func(...driver.Value) error) error {
		f.add = add
		redirected := sortedset.NewSorter(sortMemory/4, r.tempDir)
		defer func() { _ = redirected.Close() }() // only scratch space
		if err := f.merge(f.links, func(url string, link []byte) error { return moveToEnd(entries, url, link, redirected) }); err != nil {
			return err
		}
		return f.merge(redirected, func(string, []byte) error { return nil })
	})
	if f.unjudged > 0 {
		r.Gaps = append(r.Gaps, report.Count(f.unjudged, "link(s) to (an anchor|anchors) (was|were) not judged, because the page was not read or needs scripts."))
	}
	return err
}

func (f *fragmentCheck) addTarget(page *record.Record) error {
	var value string
	switch {
	case replacesFragment(page), verdict.Of(page) == verdict.Dead, page.OK() && !page.HTML() && page.Refresh == "":
		value = string(hasNoIDs)
	case page.Redirect(), page.Refresh != "":
		value = string(redirects)
	case !page.Counted:
		return nil
	case page.Truncated, page.NeedsJS && !page.Rendered:
		value = string(hasSomeIDs) + strings.Join(page.IDs, "\x00")
	default:
		value = string(hasIDs) + strings.Join(page.IDs, "\x00")
	}
	return f.targets.Add([]byte(page.URL), []byte(value))
}

// replacesFragment reports whether a redirect or a stub names a fragment of its own. That is checked as its link.
func replacesFragment(page *record.Record) bool {
	return page.Redirect() && strings.Contains(page.Headers["location"], "#") ||
		page.Refresh != "" && slices.ContainsFunc(page.Fragments, func(link string) bool { return strings.HasPrefix(link, page.Refresh+"#") })
}

// addFragmentLinks adds one entry for each URL that the page names with fragments.
func addFragmentLinks(links *sortedset.Sorter, page *record.Record) error {
	var value []byte
	sorted := slices.Sorted(slices.Values(page.Fragments))
	for i, link := range sorted {
		target, fragment, _ := strings.Cut(link, "#")
		if len(value) == 0 {
			value = append(value, page.URL+"\x00"+target...)
		}
		value = append(append(value, 0), fragment...)
		if i+1 < len(sorted) && strings.HasPrefix(sorted[i+1], link[:min(len(target)+1, len(link))]) {
			continue
		}
		if err := links.Add([]byte(target), value); err != nil {
			return err
		}
		value = value[:0]
	}
	return nil
}

// moveToEnd adds a link to a redirect or a stub under the URL at which that ends, unless some redirect on the way has a fragment of its own.
func moveToEnd(entries *result.Result, url string, link []byte, into *sortedset.Sorter) error {
	e, err := entries.Entry(url)
	if e == nil {
		return err
	}
	end, _, err := entries.Landing(e)
	if err != nil || end.URL() == "" {
		return err
	}
	for _, hop := range append([]string{url}, end.Path[:len(end.Path)-1]...) {
		if e, err := entries.Entry(hop); e == nil || strings.Contains(e.Headers["location"], "#") {
			return err
		}
	}
	return into.Add([]byte(end.URL()), link)
}

// merge judges the links to pages, and calls redirected for the others.
func (f *fragmentCheck) merge(links *sortedset.Sorter, redirected func(url string, link []byte) error) error {
	targets := f.targets.Cursor()
	more := targets.Next()
	var ids map[string]bool
	err := links.Each(func(url, link []byte) error {
		for more && bytes.Compare(targets.Key(), url) < 0 {
			more, ids = targets.Next(), nil
		}
		kind, rest := byte(hasSomeIDs), []byte(nil)
		if more && bytes.Equal(targets.Key(), url) {
			kind, rest = targets.Value()[0], targets.Value()[1:]
		}
		switch {
		case kind == redirects:
			return redirected(string(url), link)
		case kind == hasNoIDs:
			return nil
		case len(rest) == 0:
			return f.judge(string(url), string(link), nil, kind == hasIDs)
		case ids == nil:
			ids = map[string]bool{}
			for id := range strings.SplitSeq(string(rest), "\x00") {
				ids[id] = true
			}
		}
		return f.judge(string(url), string(link), ids, kind == hasIDs)
	})
	return errors.Join(err, targets.Err())
}

func (f *fragmentCheck) judge(finalURL, link string, ids map[string]bool, whole bool) error {
	parts := strings.Split(link, "\x00")
	for _, written := range parts[2:] {
		switch wanted, found := findAnchor(written, ids); {
		case found:
		case !whole:
			f.unjudged++
		default:
			if err := f.add(parts[0], parts[1], showFragment(written), wanted, finalURL); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	ignoredInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	escapedByte  = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
)

// showFragment returns a fragment as a browser would send it on.
func showFragment(written string) string {
	written = strings.TrimRightFunc(ignoredInURL.Replace(written), func(r rune) bool { return r <= ' ' })
	return weburl.Escape(written, func(c byte) bool { return c <= ' ' || c > '~' || strings.IndexByte("\"<>`", c) >= 0 })
}

// findAnchor follows the HTML standard's "select the indicated part". It returns the id that the fragment asks for.
func findAnchor(written string, ids map[string]bool) (wanted string, found bool) {
	if ids[written] {
		return written, true
	}
	fragment, _, _ := strings.Cut(showFragment(written), ":~:") // what follows is a text to find
	wanted = escapedByte.ReplaceAllStringFunc(fragment, func(escape string) string {
		b, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string([]byte{byte(b)})
	})
	wanted = strings.ToValidUTF8(wanted, "\uFFFD")
	isRoute := strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!")
	return wanted, fragment == "" || isRoute || ids[fragment] || ids[wanted] || strings.EqualFold(wanted, "top")
}
