package weburl

import (
	"iter"
	"strings"
)

// The names of parameters whose values are secrets, in lower case and without "-" and "_". A name counts if it ends in one.
var (
	forgeryNames = []string{"nonce", "csrf", "csrftoken", "csrfkey", "csrfmiddlewaretoken", "xsrf", "xsrftoken", "authenticitytoken",
		"verificationtoken", "formtoken", "formkey", "formhash", "securitytoken", "sesskey", "sectok"}
	accessNames = []string{"token", "apikey", "accesskey", "authkey", "secretkey", "secret", "password", "passwd", "jwt",
		"signature", "amzcredential", "protectionbypass"}
	pagingNames = []string{"pagetoken", "nexttoken", "pagingtoken", "paginationtoken", "continuationtoken", "resumptiontoken", "skiptoken"}
)

// leastSecret is the length from which a value can be a secret: token=BTC is none.
const leastSecret = 6

// Params returns the names and values in a URL's query, as they are written.
func Params(url string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_, query, _ := strings.Cut(url, "?")
		for param := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
			if name, value, _ := strings.Cut(param, "="); !yield(name, value) {
				return
			}
		}
	}
}

var nameSeparators = strings.NewReplacer("-", "", "_", "")

func endsInAny(name string, endings []string) bool {
	name = nameSeparators.Replace(strings.ToLower(name))
	for _, ending := range endings {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

func isForgeryToken(name, value string) bool {
	const laravel = "_token"
	isJoomla := value == "1" && len(name) == 32 && strings.Trim(name, "0123456789abcdef") == "" // its token is the name
	return isJoomla || value != "" && len(name) >= len("csrf") && (name == laravel || endsInAny(name, forgeryNames))
}

func isSecret(name, value string) bool {
	if len(value) < leastSecret {
		return false
	}
	return name == "sig" || name == "auth" || isForgeryToken(name, value) || endsInAny(name, accessNames) && !endsInAny(name, pagingNames)
}

func hasParam(url string, wanted func(name, value string) bool) bool {
	for name, value := range Params(url) {
		if wanted(name, value) {
			return true
		}
	}
	return false
}

// HasForgeryToken reports whether a URL carries a token against forged requests, which only one that changes something needs.
func HasForgeryToken(url string) bool { return hasParam(url, isForgeryToken) }

// HasSecret reports whether a URL's query holds a token, a key or a password.
func HasSecret(url string) bool { return hasParam(url, isSecret) }
