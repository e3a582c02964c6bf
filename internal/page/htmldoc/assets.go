package htmldoc

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
)

// This file is the one rule for what a page loads, for the audit, the archive and the content.

// The attributes in which scripts that load images late keep their URLs.
var (
	lazySources = []string{"data-src", "data-lazy-src", "data-original", "data-lazy"}
	lazySets    = []string{"data-srcset", "data-lazy-srcset"}
)

// assets lists what an element loads. Style sheets and icons come through addRelated, objects through addEmbedded.
func (p *Parser) assets(t *tag) {
	switch t.name {
	case "img", "source":
		alt := t.get("alt")
		p.addAsset(t.get("src"), alt)
		p.addSrcset(t.get("srcset"), alt)
		p.addAsset(lazy(t, lazySources), alt)
		p.addSrcset(lazy(t, lazySets), alt)
	case "link":
		p.addSrcset(t.get("imagesrcset"), "")
	case "meta":
		p.addShareImage(t)
	case "video":
		p.addAsset(t.get("src"), "")
		p.addAsset(t.get("poster"), "")
		p.addAsset(lazy(t, lazySources), "")
		p.addAsset(t.get("data-poster"), "")
	case "script", "audio", "track":
		p.addAsset(t.get("src"), "")
	case "input":
		if strings.EqualFold(t.get("type"), "image") {
			p.addAsset(t.get("src"), t.get("alt"))
		}
	case "image", "use":
		p.addAsset(t.get("href"), "")
		p.addAsset(t.get("xlink:href"), "")
	}
	p.readStyles(t.get("style"))
}

// lazy returns the first of some attributes that holds a URL, and no switch or template.
func lazy(t *tag, names []string) string {
	for _, name := range names {
		if value := t.get(name); strings.ContainsAny(value, "./") && !strings.Contains(value, "{") {
			return value
		}
	}
	return ""
}

// imageSource returns the URL that an <img> shows in the end.
func imageSource(t *tag) string {
	src := t.get("src")
	if source := cmp.Or(lazy(t, lazySources), largest(lazy(t, lazySets))); source != "" {
		return source
	} else if isInline(src) {
		return cmp.Or(largest(t.get("srcset")), src)
	}
	return src
}

// isInline reports whether a source names no file.
func isInline(src string) bool { return isBlank(src) || strings.HasPrefix(src, "data:") }

func (p *Parser) addShareImage(t *tag) {
	for _, name := range [...]string{t.get("property"), t.get("name")} {
		switch name = strings.ToLower(name); name {
		case "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src":
			if src := t.get("content"); !isBlank(src) {
				p.add(Link{Href: src, Kind: record.KindAsset, Rel: record.RelShare})
			}
			return
		}
	}
}

func (p *Parser) addAsset(src, alt string) {
	if !isBlank(src) && src[0] != '#' {
		p.add(Link{Href: src, Kind: record.KindAsset, alt: alt})
	}
}

func (p *Parser) addSrcset(srcset, alt string) {
	for src := range candidates(srcset) {
		p.addAsset(src, alt)
	}
}

func largest(srcset string) (best string) {
	most := -1.0
	for src, descriptor := range candidates(srcset) {
		if size, _ := strconv.ParseFloat(strings.Trim(descriptor, spaces+"wx"), 64); size > most && !isInline(src) {
			best, most = src, size
		}
	}
	return best
}

// candidates parts a srcset as the HTML standard does: a URL runs to the next
// space and may hold commas, and its descriptors run to the next comma.
func candidates(srcset string) iter.Seq2[string, string] {
	return func(yield func(src, descriptor string) bool) {
		for {
			var src, descriptor string
			src, srcset = cutBefore(strings.TrimLeft(srcset, spaces+","), spaces)
			if !strings.HasSuffix(src, ",") {
				descriptor, srcset, _ = strings.Cut(srcset, ",")
			}
			if src == "" || !yield(strings.TrimRight(src, ","), descriptor) {
				return
			}
		}
	}
}
