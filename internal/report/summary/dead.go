package summary

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result"
)

// The dead URLs that are counted are those that `report broken` lists: dead at the
// end of their redirects, and named by something other than a redirect.

func (s *Summary) addDead(e *result.Entry) error {
	answer := verdict.Answer(e.End.Status, e.End.Error)
	redirected, err := s.fromRedirect(&e.Record)
	if redirected {
		s.unnamed[keyOf(e.URL)] = answer
	} else {
		s.Dead[answer]++
	}
	return err
}

// fromRedirect does not go by the kind, which the redirect of an asset keeps.
func (s *Summary) fromRedirect(link *record.Record) (bool, error) {
	from, err := s.result.Entry(link.From)
	return from != nil && from.Redirect(), err
}

// addDeadLink takes a link or a sitemap's entry, after the last addDead.
func (s *Summary) addDeadLink(link *record.Record) error {
	key := keyOf(link.URL)
	answer, dead := s.unnamed[key]
	if link.Skip == record.SkipInvalid && link.Kind != record.KindSitemap && !s.invalid[key] {
		answer, dead = verdict.Answer(0, record.ErrorInvalid), true
	}
	if !dead {
		return nil
	}
	if redirected, err := s.fromRedirect(link); redirected || err != nil {
		return err
	}
	s.Dead[answer]++
	s.invalid[key] = link.Skip == record.SkipInvalid
	delete(s.unnamed, key)
	return nil
}
