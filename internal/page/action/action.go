// Package action owns the signs that a request would change something on a site:
// sign out, delete, add to a cart and the like.
package action

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// The flag of every tool that passes actions over.
const (
	Flag     = "follow-actions"
	FlagHelp = "request links that look like actions, such as signing out, deleting or adding to a cart"
)

// InURL reports whether a canonical URL looks like an action by itself.
func InURL(canonical string) bool {
	route, query, _ := strings.Cut(weburl.Target(canonical), "?")
	if inPath(route, query) || weburl.HasForgeryToken(canonical) {
		return true
	}
	for name, value := range weburl.Params(canonical) {
		if inParam(strings.ToLower(unescaped(name)), unescaped(value)) {
			return true
		}
	}
	return false
}

// InText reports whether a link's whole text names an action, and its URL an item: by a number or a query.
func InText(text, canonical string) bool {
	if meaningOf(text) < change {
		return false
	}
	route, query, _ := strings.Cut(weburl.Target(canonical), "?")
	return query != "" || slices.ContainsFunc(strings.Split(route, "/"), isItem)
}

// InLabel reports whether a button's text or name has the words of an action, or starts with a command.
func InLabel(labels ...string) bool {
	const longest = 4 // words of one action
	for _, label := range labels {
		words := nameParts.FindAllString(label, 20)
		for i := range words {
			for n := 1; n <= min(longest, len(words)-i); n++ {
				if m := meaningOf(strings.Join(words[i:i+n], " ")); m >= change || m == command && i == 0 {
					return true
				}
			}
		}
	}
	return false
}

var (
	isItem    = regexp.MustCompile(`^(\d+|[0-9a-fA-F-]{24,})$`).MatchString
	hasItem   = regexp.MustCompile(`=\d+(&|$)`).MatchString
	nameParts = regexp.MustCompile(`\p{Lu}*[^\p{Lu}\s._:-]+|\p{Lu}+`)

	scriptExtensions = []string{".php", ".asp", ".aspx", ".ashx", ".jsp", ".do", ".action", ".cgi", ".pl", ".cfm"}
	// commandParams have a command as their value, and textParams what a visitor reads or searches for.
	commandParams = []string{"action", "act", "do", "op", "cmd", "command", "task", "func", "aktion", "accion"}
	textParams    = []string{"q", "s", "query", "search", "keyword", "keywords", "term", "tag", "topic", "category", "highlight", "word"}
)

func inPath(route, query string) bool {
	var before string
	segments := strings.Split(strings.Trim(route, "/"), "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(unescaped(segment), ";")
		if special, found := strings.CutPrefix(segment, "Special:"); found { // MediaWiki's
			segment = special
		}
		least := change
		switch extension := strings.ToLower(path.Ext(segment)); {
		case extension == ".html" || extension == ".htm":
			if segment = segment[:len(segment)-len(extension)]; query == "" {
				least = signOut // a manual has delete.html
			}
		case slices.Contains(scriptExtensions, extension):
			segment = segment[:len(segment)-len(extension)]
		}
		last := i == len(segments)-1
		if last && least == change && isItem(before) && !isYear(before) {
			least = command
		}
		if meaningOf(segment) >= least || before != "" && meaningOf(before+segment) >= max(least, change) {
			return true
		}
		if last && hasItem(query) && inName(segment, change) { // delete_post.php?id=3
			return true
		}
		before = segment
	}
	return false
}

func isYear(number string) bool {
	return len(number) == 4 && (strings.HasPrefix(number, "19") || strings.HasPrefix(number, "20"))
}

// inName reports whether a name of two parts, such as deletePost or user.logout, has a word as one of them.
func inName(name string, least meaning) bool {
	parts := nameParts.FindAllString(name, 3)
	return len(parts) == 2 && (meaningOf(parts[0]) >= least || meaningOf(parts[1]) >= least)
}

func inParam(name, value string) bool {
	switch {
	case meaningOf(name) >= change, isItem(value) && inName(name, change):
		return true
	case slices.Contains(textParams, name) && !strings.Contains(value, "/"):
		return false
	case slices.Contains(commandParams, name):
		return meaningOf(value) >= command || inName(value, change)
	}
	return inPath(value, "") // a value may be a route, as in ?r=site/logout
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
