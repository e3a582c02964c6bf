package weburl

import (
	"net/url"
	"strings"
)

// A route is a fragment that names a page of a scripted application, as "#/about" and
// "#!/about" do. It is the only fragment that a page's URL keeps, and is never sent to a server.

// Route returns the route of a link, "#" included, or "". A bare "#/" is the document itself.
func Route(href string) string {
	i := strings.IndexByte(href, '#')
	if i < 0 {
		return ""
	}
	view, ok := strings.CutPrefix(strings.TrimPrefix(href[i+1:], "!"), "/")
	if !ok || trim(view) == "" || len(view) > MaxLength {
		return ""
	}
	return Escape(trim(href[i:]), func(c byte) bool { return c <= ' ' || c > '~' || strings.IndexByte("\"<>`", c) >= 0 })
}

// CutRoute parts a page's URL into that of its document and its route, if it has one.
func CutRoute(page string) (document, route string) {
	if i := strings.IndexByte(page, '#'); i >= 0 {
		return page[:i], page[i:]
	}
	return page, ""
}

// Document returns a page's URL without its route.
func Document(page string) string {
	document, _ := CutRoute(page)
	return document
}

// IsRoute reports whether a page's URL has a route.
func IsRoute(page string) bool { return strings.IndexByte(page, '#') >= 0 }

// ParsePage is Parse, but keeps a route.
func ParsePage(s string) (string, error) {
	canonical, err := Parse(s)
	if err != nil {
		return "", err
	}
	return canonical + Route(s), nil
}

// TypedPage is Typed, but keeps a route.
func TypedPage(s string) (string, *url.Userinfo, error) {
	canonical, user, err := Typed(s)
	if err == nil && strings.IndexByte(s, '#') >= 0 {
		canonical += Route(unwrapped(s))
	}
	return canonical, user, err
}
