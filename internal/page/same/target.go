package same

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	menuLinks  = 12
	menuDigits = 6
)

// Menu returns the fingerprint of the first links of a page within its own site, each given as its path and text.
func Menu(links []string) (menu string) {
	for _, link := range links[:min(len(links), menuLinks)] {
		menu += Hash([]byte(link))[:menuDigits]
	}
	return menu
}

// interim matches the titles of pages that stand before the one that was asked for.
var interim = regexp.MustCompile(`(?i)\b(sign.?in|log.?in|anmelden|consent|cookies|before you continue|just a moment|access denied|` +
	`captcha|verify|redirecting|loading|maintenance|unavailable)\b`)

// Seen returns what is remembered of an outbound link's target, or nil if its answer does not show what is there.
func Seen(target *record.Record) *record.Record {
	if !target.OK() || target.Error != "" || target.Title == "" || interim.MatchString(target.Title) {
		return nil
	}
	return &record.Record{URL: target.URL, Title: target.Title, Description: target.Description, H1: target.H1, Words: target.Words, Passages: target.Passages, Menu: target.Menu}
}

// Unrelated reports whether two results of Seen have nothing in common: no word of title,
// description or heading, no passage, and at most one link of the menu.
func Unrelated(old, now *record.Record) bool {
	sharedLinks := 0
	for link := range slices.Chunk([]byte(old.Menu), menuDigits) {
		sharedLinks += min(strings.Count(now.Menu, string(link)), 1)
	}
	oldWords, words := keywords(old), keywords(now)
	sharesWord := slices.ContainsFunc(oldWords, func(word string) bool { return slices.Contains(words, word) })
	passages := sharedPassages(old, now) // that of a very short page may be one word
	sharesText := passages > 1 || passages == 1 && min(old.Words, now.Words) >= fewWords
	return len(oldWords) > 0 && len(words) > 0 && !sharesWord && sharedLinks < 2 && !sharesText
}

// commonWords say nothing of a page's subject.
var commonWords = strings.Fields(`the and for with from your our you are this that how what all new best free get now not more about home page
	site website official online welcome www com der die das und für mit von les des pour une los las del con para por`)

// keywords leaves out the page's own host name, which whoever takes a domain over keeps.
func keywords(page *record.Record) []string {
	text := strings.ToLower(page.Title + " " + page.Description + " " + page.H1)
	words := strings.FieldsFunc(strings.ReplaceAll(text, weburl.Domain(page.URL), " "), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 || slices.Contains(commonWords, word) })
}
