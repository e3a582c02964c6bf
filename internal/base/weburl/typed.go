package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	errColumns  = errors.New("more than one column; keep only the URL's")
	errSeveral  = errors.New("more than one URL; put each on a line of its own")
	errEncoding = errors.New("not UTF-8; save the list as UTF-8")
	errNoHost   = fmt.Errorf("%w: it does not start with a host name such as example.com", ErrInvalid)
	errMail     = fmt.Errorf("%w: it looks like a mail address; a URL with credentials needs its https://", ErrInvalid)
)

// Typed reads a URL as a person gives it, where example.com/a means
// https://example.com/a. It returns the credentials apart; an error never shows them.
func Typed(s string) (string, *url.Userinfo, error) {
	if isCanonical(s) {
		return s, nil, nil
	}
	canonical, user, err := typedPlain(s)
	if err != nil {
		shown := s
		if at := strings.LastIndexByte(s, '@'); at >= 0 {
			shown = "…" + s[at:]
		}
		return "", nil, fmt.Errorf("%.80q is %w", shown, err)
	}
	return canonical, user, nil
}

func typedPlain(s string) (string, *url.Userinfo, error) {
	s = unwrapped(s)
	switch {
	case !utf8.ValidString(s):
		return "", nil, errEncoding
	case strings.Contains(s, "\t") || strings.Contains(s, `",`) || strings.Contains(s, `";`):
		return "", nil, errColumns
	case holdsSeveral(s):
		return "", nil, errSeveral
	}
	if !hasScheme(s) {
		s = strings.TrimPrefix(s, "//")
		if err := checkBareHost(s); err != nil {
			return "", nil, err
		}
		s = "https://" + s
	}
	canonical, user, err := parsePlain("", s)
	if err == nil && strings.ContainsAny(Host(canonical), ",;") {
		return "", nil, errColumns
	}
	return canonical, user, err
}

// unwrapped returns a typed URL without the comment, blanks and quotes around it.
func unwrapped(s string) string {
	s, _, _ = strings.Cut(s, " #")
	return unquote(strings.TrimFunc(s, isBlank))
}

// isBlank includes the invisible marks that come along when text is copied.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func unquote(s string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"<", ">"}, {"“", "”"}, {"‘", "’"}} {
		if inner, ok := strings.CutPrefix(s, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimFunc(strings.TrimSuffix(inner, pair[1]), isBlank)
		}
	}
	return s
}

// holdsSeveral tells a second URL from a space in the first one's path.
func holdsSeveral(s string) bool {
	words := strings.Fields(strings.ToLower(s))
	if len(words) < 2 {
		return false
	}
	host, _, hasPath := strings.Cut(words[0], "/")
	return slices.ContainsFunc(words[1:], func(word string) bool {
		return isWeb(scheme(word)) || strings.HasPrefix(word, "www.") || hasPath && host != "" && strings.HasPrefix(word, host+"/")
	})
}

// hasScheme tells "mailto:a" from "localhost:8080".
func hasScheme(s string) bool {
	name := scheme(s)
	if name == "" || isWeb(name) {
		return name != ""
	}
	rest := s[len(name)+1:]
	return rest == "" || !isDigit(rest[0]) || name == "tel"
}

// checkBareHost refuses what only the added "https://" would make a URL: a
// word, a number, a path or a mail address.
func checkBareHost(s string) error {
	if i := strings.IndexAny(s, `/\?#`); i >= 0 {
		s = s[:i]
	}
	if strings.Contains(s, "@") {
		return errMail
	}
	if strings.HasPrefix(s, "[") {
		return nil
	}
	host, port, _ := strings.Cut(strings.ToLower(s), ":")
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	if slices.Contains(labels, "") || strings.ContainsAny(host, " \"'()*={}") {
		return errNoHost
	}
	if isDigit(labels[len(labels)-1][0]) {
		if _, err := netip.ParseAddr(host); err != nil {
			return errNoHost
		}
	}
	if len(labels) == 1 && port == "" && host != "localhost" {
		return errNoHost
	}
	return nil
}
