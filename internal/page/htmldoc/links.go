package htmldoc

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
)

func (p *Parser) openAnchor(t *tag) {
	s := &p.state
	href, ok := t.href()
	if s.anchor && href == p.doc.Links[s.anchorAt].Href { // DocBook nests two, and the inner one has the text
		s.labelled = true
	}
	p.closeAnchor()
	if ok {
		s.anchorAt, s.anchorTextAt, s.labelled = len(p.doc.Links), len(p.visible), false
		s.anchor = p.addHyperlink(Link{Href: href, Kind: record.KindA, Rel: relOf(t.get("rel")), click: clickOf(t), start: len(p.doc.texts)})
	}
}

func (p *Parser) closeAnchor() {
	if s := &p.state; s.anchor {
		link := &p.doc.Links[s.anchorAt]
		link.end, s.anchor = len(p.doc.texts), false
		link.Unnamed = p.Audit && !s.labelled && strings.TrimSpace(view(p.doc.texts[link.start:])) == ""
		p.linkTexts = append(p.linkTexts, span{s.anchorTextAt, len(p.visible)})
	}
}

func (p *Parser) addHyperlink(link Link) bool {
	p.state.signs.link(link.Href)
	return p.add(link)
}

// addEmbedded takes what an <object> or <embed> shows. If that may be a page it is a
// frame, not an asset: a URL is requested once, and an asset is not read.
func (p *Parser) addEmbedded(src, media string) {
	switch {
	case isBlank(src) || src[0] == '#':
	case strings.Contains(strings.ToLower(media), "html") || media == "" && mayBePage(src):
		p.addHyperlink(Link{Href: src, Kind: record.KindFrame})
	case p.Assets:
		p.addAsset(src, "")
	}
}

func mayBePage(href string) bool {
	name, _ := cutBefore(href, "?#")
	if _, rest, ok := strings.Cut(name, "//"); ok {
		_, name, _ = strings.Cut(rest, "/")
	}
	switch strings.ToLower(path.Ext(name)) {
	case "", ".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm", ".cgi":
		return true
	}
	return false
}

// addRefresh takes the value of a Refresh header, or of the <meta> that stands for one.
func (p *Parser) addRefresh(content string, inHeader bool) {
	href := refreshTarget(content)
	if href == "" {
		return
	}
	link := Link{Href: href, Kind: record.KindRefresh, InHeader: inHeader}
	seconds, _ := cutBefore(strings.TrimLeft(content, spaces), spaces+".;,")
	wait, _ := strconv.Atoi(seconds)
	link.Delayed = wait > 0
	switch leaves := wait == 0 || wait < longestWait && mayBePage(href); {
	case !leaves:
	case p.state.noscript:
		p.state.signs.noscriptRefresh = new(link)
	case p.doc.Refresh == nil:
		p.doc.Refresh = new(link)
	}
	p.state.signs.refresh = true
	p.add(link)
}

// longestWait is the number of seconds from which a refresh is taken for the end of a session, not for a redirect.
const longestWait = 60

// settleLinks decides what depends on the page's scripts, wherever they stand.
func (p *Parser) settleLinks() {
	signs := &p.state.signs
	if link := signs.noscriptRefresh; link != nil && p.doc.Refresh == nil && signs.navigatesTo(link.Href) {
		p.doc.Refresh = link
	}
	if !signs.streams {
		return
	}
	for i := range p.doc.Links {
		p.doc.Links[i].InBody = false
	}
	for i := range p.doc.Alternates {
		p.doc.Alternates[i].InBody = false
	}
}

// addRelated takes a <link> or one link of a Link header, whose kind its relation decides.
func (p *Parser) addRelated(link Link, media, lang string) {
	link.Kind = kindOf(link.Rel)
	if link.Kind == "" || isBlank(link.Href) {
		return
	}
	if link.Kind == record.KindAlternate {
		media = strings.ToLower(media)
		link.Data = strings.Contains(media, "json") || strings.Contains(media, "oembed")
		if lang != "" && (media == "" || strings.Contains(media, "html")) && len(p.doc.Alternates) < maxAlternates {
			p.doc.Alternates = append(p.doc.Alternates, Alternate{tidy(lang, maxLang), link})
		}
	}
	if link.Data && p.Assets {
		link.Kind, link.Data = record.KindAsset, false
	}
	if p.Assets || link.Kind != record.KindAsset {
		p.add(link)
	}
}

const maxAlternates = 1000

func kindOf(rel string) (kind string) {
	for word := range strings.FieldsSeq(rel) {
		switch word {
		case "stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon",
			"manifest", "preload", "modulepreload":
			return record.KindAsset // also as "alternate stylesheet"
		case record.KindCanonical:
			kind = word
		case record.KindAlternate, record.KindNext, record.KindPrev:
			kind = cmp.Or(kind, word)
		case "previous":
			kind = cmp.Or(kind, record.KindPrev)
		case "sitemap": // record.KindSitemap is that of a sitemap's entries
			kind = cmp.Or(kind, record.KindAlternate)
		}
	}
	return kind
}

func relOf(written string) string {
	if written == "" {
		return ""
	}
	return tidy(strings.ToLower(written), maxAnchor)
}

// NoFollow reports whether the link itself asks not to be followed.
func (l *Link) NoFollow() bool {
	for word := range strings.FieldsFuncSeq(l.Rel, isListSeparator) {
		if word == "nofollow" {
			return true
		}
	}
	return false
}
