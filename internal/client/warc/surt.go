package warc

import (
	"encoding/hex"
	"path"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

var (
	www      = regexp.MustCompile(`^www\d*\.`)
	escape   = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
	sessions = regexp.MustCompile(`(jsessionid|phpsessid|sid)=[0-9a-z]{32}(&|$)`)
)

// surt returns the key by which pywb looks a URL up: in lower case, the host backwards,
// with few escapes, no slash at the end and no session id, and the parameters sorted.
func surt(url string, moreParameters []string) string {
	name := weburl.Hostname(url)
	labels := strings.Split(www.ReplaceAllString(strings.ToLower(strings.Trim(name, ".")), ""), ".")
	slices.Reverse(labels)
	_, port, _ := strings.Cut(strings.TrimPrefix(weburl.Host(url), "["), name)
	route, query, _ := strings.Cut(weburl.Target(url), "?")
	key := strings.Join(labels, ",") + strings.TrimPrefix(port, "]") + ")" + path.Clean(fewEscapes(route))
	if query = sessions.ReplaceAllString(fewEscapes(query), ""); query != "" {
		moreParameters = append(moreParameters, strings.Split(query, "&")...)
	}
	slices.SortFunc(moreParameters, func(a, b string) int { return slices.Compare(strings.SplitN(a, "=", 2), strings.SplitN(b, "=", 2)) })
	if len(moreParameters) > 0 {
		key += "?" + strings.Join(moreParameters, "&")
	}
	return key
}

// fewEscapes undoes escapes until none is left, and then escapes only what it must.
func fewEscapes(text string) string {
	for escape.MatchString(text) {
		text = escape.ReplaceAllStringFunc(text, func(escaped string) string {
			b, _ := hex.DecodeString(escaped[1:]) // it has matched
			return string(b)
		})
	}
	return strings.ToLower(weburl.Escape(text, func(c byte) bool { return c <= ' ' || c > '~' || c == '#' || c == '%' }))
}
