package diff

import (
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result"
)

const mostSources = 1 << 14 // that a side remembers

// A side is one of two rounds that are compared.
type side struct {
	*result.Result
	origin, otherOrigin string          // set only if they differ
	sources             map[string]bool // recent results of answeredSource
}

func newSide(s, other *result.Result) *side {
	side := &side{Result: s, sources: map[string]bool{}}
	if s.Start != "" && other.Start != "" && weburl.Origin(s.Start) != weburl.Origin(other.Start) {
		side.origin, side.otherOrigin = weburl.Origin(s.Start), weburl.Origin(other.Start)
	}
	return side
}

// onOwnHost moves a URL of the other side's host to this side's.
func (s *side) onOwnHost(url string) string {
	if path, found := strings.CutPrefix(url, s.otherOrigin+"/"); found && s.origin != "" {
		return s.origin + "/" + path
	}
	return url
}

// counterpart returns this side's record for a URL of the other, or nil: that
// of the URL itself if it was crawled or redirects, else that of its path.
func (s *side) counterpart(url string) (*result.Entry, error) {
	itself, err := s.Entry(url)
	if err != nil || s.onOwnHost(url) == url || itself != nil && (!itself.External || itself.Redirect()) {
		return itself, err
	}
	return s.Entry(s.onOwnHost(url))
}

// wouldHaveFound reports whether this side, which lacks a URL of the other,
// would have it if it were linked as it is there.
func (s *side) wouldHaveFound(rec *result.Entry, other *side) (bool, error) {
	otherScope := s.Scope != other.Scope && s.Scope != "" && other.Scope != "" && s.Dir == other.Dir
	if s.Cut || otherScope || rec.External && !s.Outbound || rec.Orphan && s.Unread {
		return false, nil
	}
	if rec.Kind == record.KindAsset && !s.Assets {
		return false, nil
	}
	return s.answeredSource(rec.From, other)
}

// answeredSource goes back along the links by which the other side came to a URL,
// to the first that this side has too, and reports whether it got an answer there.
func (s *side) answeredSource(url string, other *side) (read bool, err error) {
	if read, known := s.sources[url]; known || url == "" {
		return read || !known, nil
	}
	if len(s.sources) == mostSources {
		clear(s.sources)
	}
	defer func() { s.sources[url] = read }()
	source, err := s.counterpart(url)
	if err != nil {
		return false, err
	} else if source != nil {
		end, page, err := s.Landing(source)
		return page == nil || end.Verdict != verdict.Refused && end.Verdict != verdict.Unchecked, err
	}
	source, err = other.Entry(url)
	if source == nil { // a sitemap
		return true, err
	}
	return s.answeredSource(source.From, other)
}
