package htmldoc

import (
	"regexp"
	"slices"
	"strings"
)

// This file is the one definition of a page's content. The facts, the hashes and scrape all go by it.
//
// An element's tag or role may put it into a region at once. Its id or class only makes it a
// suspect, since a restaurant has a "menu" and a bakery a "cookie": what it turns out to hold decides.

// containers are the elements on which a role counts, and whose end skimming can watch for.
const containers = "article aside dialog div footer form header main nav section span table ul"

// named are the elements whose names count where the page marks no content.
const named = "article button div form label section select table td ul"

// A suspect is an element that becomes a region if it passes a test at its end.
type suspect struct {
	becomes region
	test    func(*Parser, *scope) bool
	plain   bool // the test needs every tag
}

// within returns the context within an element that starts in c.
func (c context) within(t *tag) (context, suspect) {
	role, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(t.get("role"))), " ")
	r := c.regionOf(t, role)
	switch {
	case r == mainRegion:
		return context{mainRegion, true, true}, suspect{}
	case c.region > mainRegion, c.region == mainRegion && r == noRegion && t.name != "aside" && !t.mentionsConsent():
		return c, suspect{}
	case r != noRegion:
		c.region = r
		return c, suspect{}
	}
	s := c.suspectOf(t, role)
	c.inArticle = c.inArticle || t.name == "article"
	c.inSection = c.inSection || c.inArticle || t.name == "section"
	return c, s
}

func (c context) regionOf(t *tag, role string) region {
	if isPutAway(t, role) {
		return otherRegion
	}
	if role != "" && (watchFor[t.name] != 0 || t.name == "td") {
		switch role {
		case "main":
			return mainRegion
		case "navigation", "menu", "menubar", "search":
			return navRegion
		case "banner":
			return headerRegion
		case "contentinfo":
			return footerRegion
		case "complementary":
			return asideRegion
		case "dialog", "alertdialog":
			return otherRegion
		}
	}
	switch {
	case t.name == "main":
		return mainRegion
	case t.name == "nav" && role != "tablist":
		return navRegion
	case t.name == "header" && !c.inSection:
		return headerRegion
	case t.name == "footer" && !c.inArticle:
		return footerRegion
	case t.name == "aside" && !c.inSection && !isNote(t, role):
		return asideRegion
	case t.name == "dialog":
		return otherRegion
	}
	return noRegion
}

// isPutAway reports whether an element is hidden, and is no tab or fold that a reader can open.
func isPutAway(t *tag, role string) bool {
	until, hidden := t.lookup("hidden")
	if !hidden || t.name == "html" || t.name == "body" {
		return false
	}
	opens := strings.EqualFold(until, "until-found") || role == "tabpanel" || role == "region" || t.has("aria-labelledby")
	isPanel := containsAny(namesOf(t), "tab-pane", "tabpanel", "tab-content", "accordion", "collaps")
	return role == "dialog" || !opens && !isPanel
}

func namesOf(t *tag) string { return strings.ToLower(t.get("id") + " " + t.get("class")) }

// isNote tells a footnote or a call-out from a sidebar.
func isNote(t *tag, role string) bool {
	return role == "note" || strings.HasPrefix(role, "doc-") || containsAny(namesOf(t), "note", "callout", "call-out", "admonition", "warning", "tip", "alert")
}

func (c context) suspectOf(t *tag, role string) suspect {
	unmarked := c.region == noRegion
	switch t.name {
	case "a":
		if unmarked && strings.HasPrefix(t.get("href"), "#") {
			return controlSuspect(t)
		}
	case "button", "label", "select":
		if unmarked {
			return controlSuspect(t)
		}
	case "aside", "div", "form", "section", "table", "td", "ul":
		names := namesOf(t)
		if s := consentSuspect(names, unmarked); s.test != nil {
			return s
		} else if s := consentSuspect(strings.ToLower(t.get("aria-label")), false); s.test != nil {
			return s
		} else if t.name == "aside" && !isNote(t, role) {
			return asideSuspect(names)
		} else if unmarked && t.name != "section" {
			return c.layoutSuspect(t, names)
		}
	default:
		if isCustom := strings.Contains(t.name, "-"); isCustom || t.name == "p" {
			return consentSuspect(t.name+" "+namesOf(t), false)
		}
	}
	return suspect{}
}

// controlWords are how a skip link or a theme switch starts or ends.
var controlWords = regexp.MustCompile(`(?i)^(skip\b|jump to|go to (main|content)|(direkt |weiter )?zu[mr] (haupt)?(inhalt|navigation)|(aller|passer|accéder) au contenu|` +
	`(saltar|ir|pular) (al|para o) conte|(vai|salta) al contenuto|(ga )?naar (de )?(hoofd)?inhoud|przejdź do treści|перейти к (основному )?содерж)|` +
	`^(toggle|switch|change)\b.*\b(theme|mode)$|^(dark|light) (mode|theme)$|^theme$|スキップ$`)

func controlSuspect(t *tag) suspect {
	if isControlName(namesOf(t)) {
		return suspect{otherRegion, lacksHeading, false}
	}
	return suspect{otherRegion, func(p *Parser, s *scope) bool {
		const longest = 200
		text := p.visible[s.textAt:]
		return !text.longerThan(longest) && controlWords.MatchString(tidy(view(append(visibleText(nil), text...).spaced()), longest))
	}, false}
}

func isControlName(names string) bool {
	return containsAny(names, "skip-link", "skiplink", "skip-to", "skip-nav", "theme-toggle", "theme-switch", "mode-toggle", "mode-switch")
}

// mentionsConsent spares most tags of the main region a closer look. It may say yes too often.
func (t *tag) mentionsConsent() bool {
	return mentionsConsent(t.name) || slices.ContainsFunc(t.attributes, func(a attribute) bool { return mentionsConsent(a.value) })
}

func mentionsConsent(s string) bool {
	for i := 1; i+4 < len(s); i++ {
		if s[i]|0x20 == 'o' && s[i-1]|0x20 == 'c' && (s[i+1]|0x20 == 'o' || s[i+2]|0x20 == 's') {
			return true
		}
	}
	return false
}

// consentSuspect knows two words anywhere on a page; see wordMatters.
func consentSuspect(names string, unmarked bool) suspect {
	byVendor := unmarked && containsAny(names, "gdpr", "onetrust", "didomi", "usercentrics", "iubenda", "cc-window", "cc-banner", "cc-main", "qc-cmp", "cmpbox", "truste-", "klaro")
	if !byVendor && !containsAny(names, "cookie", "consent") {
		return suspect{}
	}
	if containsAny(names, "banner", "-bar", "_bar", "ebar", "notice", "popup", "dialog", "modal", "overlay", "cookie-consent", "cookieconsent") {
		return suspect{otherRegion, lacksHeading, false}
	}
	return suspect{otherRegion, asksToChoose, true}
}

func asideSuspect(names string) suspect {
	for name := range strings.FieldsSeq(names) {
		if name == "sidebar" || name == "related" || isAdvert(name) {
			return suspect{asideRegion, lacksHeading, false}
		}
	}
	return suspect{asideRegion, mostlyLinks, false}
}

func isAdvert(name string) bool {
	return name == "ad" || name == "ads" || strings.HasPrefix(name, "advert")
}

var joiners = strings.NewReplacer("-", "", "_", "")

// layoutSuspect goes by the names that pages gave their parts before HTML had elements for them.
func (c context) layoutSuspect(t *tag, names string) suspect {
	if isControlName(names) {
		return suspect{otherRegion, lacksHeading, false}
	}
	for name := range strings.FieldsSeq(joiners.Replace(names)) {
		whole := name
		for _, prefix := range [...]string{"site", "main", "top", "left", "right", "global", "primary"} {
			name = strings.TrimPrefix(name, prefix)
		}
		switch {
		case name == "navheader", name == "navfooter":
			return suspect{navRegion, lacksHeading, false}
		case c.inArticle:
		case name == "comments":
			return suspect{asideRegion, followsText, false}
		case name == "sidebar", isAdvert(name):
			return suspect{asideRegion, lacksHeading, false}
		case name == "footer":
			return suspect{footerRegion, lacksHeading, false}
		case name == "masthead", name == "header" && (whole != name || t.get("id") == name):
			return suspect{headerRegion, lacksHeading, false}
		}
	}
	if containsAny(names, "nav", "menu", "breadcrumb", "pagination", "related", "share", "social", "sidebar") {
		return suspect{navRegion, mostlyLinks, false}
	}
	return suspect{}
}

// lacksHeading spares an element that is wrapped around the page's own text.
func lacksHeading(p *Parser, s *scope) bool { return p.doc.Facts.H1Count == s.headings }

// followsText tells the comments on an article from a thread that is all comments.
func followsText(p *Parser, s *scope) bool {
	const leastArticle = 500
	return lacksHeading(p, s) && p.visible[:s.textAt].longerThan(leastArticle)
}

func asksToChoose(p *Parser, s *scope) bool {
	const longest = 1500 // of a question; a policy or a recipe is longer
	return lacksHeading(p, s) && p.state.controls > s.controls && !p.visible[s.textAt:].longerThan(longest)
}

func isControl(t *tag) bool {
	if t.name == "a" {
		href := t.get("href")
		return href == "" || href == "#" || strings.HasPrefix(href, "javascript:") || t.has("role") || t.has("onclick")
	}
	return t.name == "button" || t.name == "input" && t.get("type") != "hidden"
}

func mostlyLinks(p *Parser, s *scope) bool {
	links, linked := p.linkTexts[s.linksAt:], 0
	for _, link := range links {
		linked += p.visible[link.start:link.end].size()
	}
	return len(links) > 1 && lacksHeading(p, s) && !p.visible[s.textAt:].longerThan(linked*3/2)
}
