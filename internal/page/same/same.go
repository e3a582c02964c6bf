// Package same owns the fingerprints of a page, and every rule for "these two are the same page".
//
// The fingerprints are facts of a page's record:
//
//	hash       all visible text
//	main_hash  the main text, and where its words and cells part
//	targets    the URLs of its links and pictures, less what differs with each visit
//	pictures   the URLs of the pictures in the main text
//	core_hash  title, main text and pictures, less numbers, links and echoes of the page's own URL
//	passages   the longest runs of main text, each by itself
//	menu       of an outbound link's target: its first links within its own site
//	sketch     a sample of the main text's runs of three words (under --audit)
//
// A file that is not HTML has only its size. Each question takes the strictest that can answer it:
//
//	Is it a copy, under another spelling of the URL?  title, hash and pictures     copies.go
//	Has another URL the same content?                 main_hash and pictures       Content
//	Has it changed since an earlier round?            title, main_hash and targets   Changed
//	Is it the site's page for what does not exist?    core_hash                    notfound.go
//	Has it moved there, perhaps into a new theme?     passages, h1 and title       moved.go
//	Is it nearly the same as another?                 sketch, or else passages     near.go
//	Is an outbound link's target another page now?    title, passages and menu     target.go
//
// What is not known is never equal: a page without text, a file without a size, a page
// whose scripts have not run. Nor is it different, and neither are two fingerprints that
// were made by different definitions (see record.Comparable).
package same

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	sortMemory = 8 << 20
	// fewWords of main text do not tell one page from another.
	fewWords = 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Hash returns the fingerprint of a text, or "" for an empty one. It is no defence against forgery.
func Hash(parts ...[]byte) string {
	var size int
	var high, low uint32
	for _, text := range parts {
		size, high, low = size+len(text), crc32.Update(high, crc32.IEEETable, text), crc32.Update(low, castagnoli, text)
	}
	if size == 0 {
		return ""
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(high)<<32|uint64(low)))
}

// Pictures returns the fingerprint of a page's pictures. A site's spellings of their URLs give the same.
func Pictures(urls []string) string {
	var text []byte
	for _, url := range urls {
		if strings.HasPrefix(url, "http") {
			url = weburl.Site(url) + strings.ToLower(weburl.Target(url))
		}
		text = append(append(text, url...), 0)
	}
	return Hash(text)
}

// Size returns the size of a file that is not HTML, or 0 if that is not known.
func Size(file *record.Record) int {
	if file.HTML() || file.Truncated {
		return 0
	}
	return file.Bytes
}

// Content returns what pages with the same content have in common, or "" for a page without text.
func Content(page *record.Record) string {
	text := page.MainHash
	if page.Words < fewWords {
		text = page.Hash
	}
	if text == "" {
		return ""
	}
	return text + page.Pictures
}

// Changed reports whether a URL's content differs from an earlier round's, and whether that can be told.
func Changed(old, now *record.Record) (changed, known bool) {
	switch {
	case old.Title != now.Title, old.HTML() != now.HTML():
		return true, true
	case !now.HTML():
		known = Size(old) > 0 && Size(now) > 0
		return known && Size(old) != Size(now), known
	case record.Comparable("main_hash", old, now):
		return old.MainHash != now.MainHash || old.Targets != now.Targets, true
	}
	return false, record.Comparable("hash", old, now) && old.Hash == now.Hash
}

// isShell reports whether a page's text is not there until scripts have run.
func isShell(page *record.Record) bool { return page.NeedsJS && !page.Rendered }
