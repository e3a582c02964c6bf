package sitemap

import (
	"cmp"
	"regexp"
	"strings"

	"pipecrawl/internal/base/record"
)

// languageCode matches a language with an optional script and region, and x-default.
var languageCode = regexp.MustCompile(`^(?i)([a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?|x-default)$`)

// nameAlternates takes the translations that a page declares with a well-formed language and one URL.
func (s *selection) nameAlternates(rec *record.Record) error {
	if len(rec.Hreflang) > maxAlternates {
		return nil
	}
	for language, href := range rec.Hreflang {
		if url := parsed(href); url != "" && !strings.Contains(href, "\n") && languageCode.MatchString(language) {
			if err := s.named.Add([]byte(url), join(rec.URL, language)); err != nil {
				return err
			}
		}
	}
	return nil
}

// pickAlternates keeps a translation if the sitemap lists it, or the crawl did not read it.
func (s *selection) pickAlternates() error {
	pages, canonicals, duplicates := seekIn(s.pages), seekIn(s.canonicals), seekIn(s.duplicates)
	err := s.named.Each(func(key, value []byte) error {
		url, fields := string(key), split(value)
		p := decodePage(url, pages.all(url))
		if p != nil && p.class != classUnknown && p.class < classCopy || len(canonicals.all(url)) > 0 {
			return nil
		}
		if other := duplicates.all(url); len(other) > 0 {
			url = other[0]
		}
		return s.alternates.Add([]byte(fields[0]), join(fields[1], url))
	})
	return cmp.Or(err, pages.Err(), canonicals.Err(), duplicates.Err())
}
