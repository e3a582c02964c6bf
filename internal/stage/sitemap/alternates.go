package sitemap

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result"
)

// languageCode matches a language with an optional script and region, and x-default.
var languageCode = regexp.MustCompile(`^(?i)([a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?|x-default)$`)

// An alternate is a page's translation.
type alternate struct{ language, url string }

// translations finds those that are fit for a sitemap.
type translations struct {
	result  *result.Result
	lookups map[string]*result.Lookup // by language, whose pages mostly come in order
}

// of returns those that a page declares with a well-formed language and one URL,
// if the sitemap lists that URL or a copy of it, or the crawl did not read it.
func (t translations) of(page *result.Entry) (all []alternate, _ error) {
	if len(page.Hreflang) > maxAlternates {
		return nil, nil
	}
	for _, language := range slices.Sorted(maps.Keys(page.Hreflang)) {
		href := page.Hreflang[language]
		url, err := weburl.Parse(href)
		if err != nil || strings.Contains(href, "\n") || weburl.HasSecret(url) || !languageCode.MatchString(language) {
			continue
		}
		switch named, err := t.lookup(language).Entry(url); {
		case err != nil:
			return nil, err
		case named == nil, !named.Read(), named.InSitemap():
			all = append(all, alternate{language, url})
		case named.LeftOut == result.Duplicate:
			all = append(all, alternate{language, named.Instead})
		}
	}
	return all, nil
}

func (t translations) lookup(language string) *result.Lookup {
	if t.lookups[language] == nil {
		if len(t.lookups) == maxAlternates {
			clear(t.lookups)
		}
		t.lookups[language] = t.result.NewLookup()
	}
	return t.lookups[language]
}
