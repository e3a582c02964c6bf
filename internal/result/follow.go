package result

import (
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
)

// follow goes from entry to entry for as long as next names another. It is the one piece of code
// that follows stored redirects. The entry at the end is nil if the crawl does not have that URL, and in a loop.
func (l *Lookup) follow(from *Entry, next func(*Entry) string) (End, *Entry, error) {
	var path []string
	for at := from; ; {
		to := next(at)
		if to == "" {
			return End{path, at.Status, at.Error, at.OwnVerdict()}, at, nil
		}
		returned := len(path) > 0 && (at.URL == from.URL || slices.Index(path, at.URL) < len(path)-1)
		if returned || len(path) == verdict.MostHops {
			return End{path, at.Status, record.ErrorRedirectLoop, verdict.Dead}, nil, nil
		}
		path = append(path, to)
		var err error
		if at, err = l.Entry(to); at == nil || at.Source == Held {
			return End{Path: path, Verdict: verdict.Unchecked}, at, err
		}
	}
}

func redirectsTo(e *Entry) string {
	if e.OwnVerdict() != verdict.Redirect {
		return ""
	}
	return parsed(e.Location)
}

// LeadsTo returns where a URL sends its visitor, by a redirect or a meta refresh.
func (e *Entry) LeadsTo() string {
	if e.OK() && !e.Redirect() && e.Refresh != "" && e.Refresh != e.URL {
		return parsed(e.Refresh)
	}
	return redirectsTo(e)
}

// Landing returns where a visitor of a URL ends up. Unlike the entry's own End, it goes on through meta refreshes.
func (l *Lookup) Landing(e *Entry) (End, *Entry, error) { return l.follow(e, (*Entry).LeadsTo) }

// otherCanonical returns the canonical of a page that is not left out, if that is another URL.
func otherCanonical(e *Entry) string {
	if !e.InSitemap() || e.Canonical == "" || e.Canonical == e.URL || weburl.IsRoute(e.URL) {
		return ""
	}
	if other := parsed(e.Canonical); other != "" && weburl.Strict(other) != weburl.Strict(e.URL) {
		return other
	}
	return ""
}

// canonicalEnd follows a page's canonical through redirects and further canonicals. It returns the URL
// that stands for the page, or "" if that is the page itself: the way leads back, or to nothing that could be listed.
func (l *Lookup) canonicalEnd(page *Entry) (instead string, err error) {
	if otherCanonical(page) == "" {
		return "", nil
	}
	end, last, err := l.follow(page, func(e *Entry) string {
		if !e.Read() {
			return ""
		} else if !e.InSitemap() {
			return e.LeadsTo()
		}
		instead = e.URL
		return otherCanonical(e)
	})
	unread := end.Error != record.ErrorRedirectLoop && (last == nil || !last.Read())
	switch {
	case instead != page.URL:
		return instead, err
	case unread && !same.ButForOrigin(end.URL(), page.URL):
		return end.URL(), err
	}
	return "", err
}
