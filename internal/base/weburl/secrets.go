package weburl

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// The names of parameters whose values are secrets. A name counts if it ends in one, whatever its case, "-" and "_".
var (
	forgeryNames = []string{"nonce", "csrf", "csrftoken", "csrfkey", "csrfmiddlewaretoken", "xsrf", "xsrftoken", "authenticitytoken",
		"verificationtoken", "formtoken", "formkey", "formhash", "securitytoken", "sesskey", "sectok"}
	accessNames = []string{"token", "apikey", "accesskey", "authkey", "secretkey", "secret", "password", "passwd", "jwt",
		"signature", "amzcredential", "protectionbypass"}
	pagingNames = []string{"pagetoken", "nexttoken", "pagingtoken", "paginationtoken", "continuationtoken", "resumptiontoken", "skiptoken"}
)

const (
	// leastSecret is the length from which a value can be a secret: token=BTC is none.
	leastSecret = 6
	// Masked stands in a report for the value of a secret.
	Masked = "REDACTED"
)

// Params returns the names and values in a URL's query, as they are written.
func Params(url string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_, query, _ := strings.Cut(url, "?")
		for param := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(param, "="); name != "" && !yield(name, value) {
				return
			}
		}
	}
}

func endsIn(name, ending string) bool {
	at := len(ending)
	for i := len(name) - 1; i >= 0 && at > 0; i-- {
		if name[i] == '-' || name[i] == '_' {
			continue
		}
		if at--; name[i]|0x20 != ending[at] {
			return false
		}
	}
	return at == 0
}

func endsInAny(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return endsIn(name, ending) })
}

func isForgeryName(name string) bool { return name == "_token" || endsInAny(name, forgeryNames) }

func isSecretName(name string) bool {
	grantsAccess := endsInAny(name, accessNames) && !endsInAny(name, pagingNames)
	return grantsAccess || name == "sig" || name == "auth" || isForgeryName(name)
}

// HasForgeryToken reports whether a URL carries a token against forged requests, which only one that changes something needs.
func HasForgeryToken(url string) bool {
	for name, value := range Params(url) {
		isJoomlas := value == "1" && len(name) == 32 && strings.Trim(name, "0123456789abcdef") == "" // its token is the name
		if isJoomlas || value != "" && isForgeryName(name) {
			return true
		}
	}
	return false
}

// HasSecret reports whether a URL's query holds a token, a key or a password.
func HasSecret(url string) bool { return Mask(url) != url }

var (
	// A parameter may stand in HTML or JSON, or in a URL that is itself the value of another.
	nameAtEnd   = regexp.MustCompile(`(?i)(?:[?&;]|%3F|%26|\\u0026)([\w.-]+)$`)
	plainValue  = regexp.MustCompile(`^(?:[\w.~%+/=:@*!$-]|&#43;)+`)
	nestedValue = regexp.MustCompile(`^(?:[\w.~+-]|%25|%2[BbFf]|%3[Dd])+`)
)

// Mask replaces the value of each secret in the URLs of a text.
func Mask(text string) string {
	const longestName = 64
	var masked strings.Builder
	copied := 0
	for at := 0; ; at++ {
		next := strings.IndexAny(text[at:], "=%")
		if next < 0 {
			break
		}
		at += next
		start, value := at+len("="), plainValue
		if strings.HasPrefix(text[at:], "%3D") || strings.HasPrefix(text[at:], "%3d") {
			start, value = at+len("%3D"), nestedValue
		} else if text[at] != '=' {
			continue
		}
		before := text[max(at-longestName, copied):at]
		if !isSecretName(before) && !strings.HasSuffix(before, "sig") && !strings.HasSuffix(before, "auth") {
			continue // without the cost of a regular expression
		}
		name, secret := nameAtEnd.FindStringSubmatch(before), value.FindString(text[start:])
		if name != nil && isSecretName(name[1]) && len(secret) >= leastSecret {
			masked.WriteString(text[copied:start] + Masked)
			copied = start + len(secret)
			at = copied - 1
		}
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}
