package extract

import (
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
	"pipecrawl/internal/page/htmldoc"
)

// isAction reports whether a link must not be requested, since it may change something.
// A visitor who is not signed in can do little harm, so then the site must have marked the link too.
func (l *linker) isAction(url string, link *htmldoc.Link) bool {
	switch {
	case l.options.FollowActions:
		return false
	case weburl.HasForgeryToken(url):
		return true
	case l.page.SignedIn:
		return l.looksLikeAction(url, link) || l.hasOwnToken(url)
	}
	leadsOnFromCheck := link.Kind == record.KindRedirect && l.page.Check
	return (l.isNofollow(link) || leadsOnFromCheck) && l.looksLikeAction(url, link)
}

func (l *linker) looksLikeAction(url string, link *htmldoc.Link) bool {
	return action.InURL(url) || link.Click() != htmldoc.Navigates || action.InText(l.doc.Anchor(link), url)
}

// hasOwnToken reports whether a link has a "token" that is not the one which gave access to its page.
func (l *linker) hasOwnToken(url string) bool {
	for name, value := range weburl.Params(url) {
		if name == "token" && weburl.HasSecret(url) && !strings.Contains(l.page.URL, value) {
			return true
		}
	}
	return false
}
