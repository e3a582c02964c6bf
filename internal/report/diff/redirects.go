package diff

import (
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// A Server writes the rule that redirects one URL to another.
type Server func(from, to string) string

// Servers are the values of --redirects.
var Servers = map[string]Server{"nginx": nginxRule, "apache": apacheRule, "netlify": netlifyRule}

// Redirects collects the suggestions among differences.
type Redirects [][2]string

// Add takes a difference's suggestion, if it has one.
func (r *Redirects) Add(d *Difference) error {
	if d.Suggest != "" && !weburl.IsRoute(d.URL) { // no server sees a route
		*r = append(*r, [2]string{strings.Clone(d.URL), strings.Clone(d.Suggest)})
	}
	return nil
}

// Write writes the rules. Those with most parameters come first, since one with fewer would catch their URLs too.
func (r Redirects) Write(w io.Writer, rule Server) error {
	slices.SortStableFunc(r, func(a, b [2]string) int { return len(params(b[0])) - len(params(a[0])) })
	for _, pair := range r {
		if _, err := io.WriteString(w, rule(pair[0], pair[1])+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func params(url string) []string {
	_, query, _ := strings.Cut(url, "?")
	return strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
}

// pattern matches a URL's target as it is sent. One without a query matches with any, unless the rule would then catch its own redirect.
func pattern(from, to string) string {
	target := weburl.Target(from)
	quoted := strings.NewReplacer(`\\`, `\x5c`, `"`, `\x22`).Replace(regexp.QuoteMeta(target))
	if strings.Contains(target+to, "?") {
		return quoted
	}
	return quoted + `(\?.*)?`
}

// escapeDestination escapes what a server's configuration would take for a variable or a quote.
var escapeDestination = strings.NewReplacer("$", "%24", `\`, "%5C", `"`, "%22")

// nginxRule is an if, because a location may stand only once, and would come after the server's other redirects.
func nginxRule(from, to string) string {
	return fmt.Sprintf(`if ($request_uri ~ "^%s$") { return 301 "%s"; }`, pattern(from, to), escapeDestination.Replace(to))
}

// apacheRule uses mod_rewrite, because Redirect matches a decoded path and no query.
func apacheRule(from, to string) string {
	return fmt.Sprintf("RewriteCond %%{THE_REQUEST} \"^\\S+ %s \"\nRewriteRule ^ \"%s\" [R=301,NE,QSD,L]",
		pattern(from, to), strings.ReplaceAll(escapeDestination.Replace(to), "%", `\%`))
}

// netlifyRule writes a comment for what Netlify cannot express. The "!" lets a rule win over a file of that name.
//
// Netlify ignores a slash at the end and parameters that a rule does not name. It compares a path as it is sent, and a parameter decoded.
func netlifyRule(from, to string) string {
	path, _, _ := strings.Cut(weburl.Target(from), "?")
	newPath, _, _ := strings.Cut(weburl.Target(to), "?")
	leftOut := func(why string) string { return fmt.Sprintf("# Left out, since %s: %s to %s", why, from, to) }
	if strings.Contains(path, "/:") || strings.HasSuffix(strings.TrimSuffix(path, "/"), "*") {
		return leftOut("the path would be read as a pattern")
	}
	words, catchesItself := []string{path}, strings.TrimSuffix(path, "/") == strings.TrimSuffix(newPath, "/")
	for _, param := range params(from) {
		decoded, err := url.QueryUnescape(param)
		if err != nil || !plainParam.MatchString(decoded) {
			return leftOut("a rule cannot name its parameters")
		}
		words, catchesItself = append(words, decoded), catchesItself && slices.Contains(params(to), param)
	}
	if catchesItself && weburl.Site(from) == weburl.Site(to) {
		return leftOut("the rule would catch its own redirect")
	} else if catchesItself {
		words[0] = weburl.Origin(from) + path // the two hosts may share one set of rules
	}
	return fmt.Sprintf("%s %s 301!", strings.Join(words, " "), strings.ReplaceAll(to, "/:", "/%3A"))
}

var plainParam = regexp.MustCompile(`^[^\s\pC=/#]+=[^\s\pC=:#][^\s\pC=#]*$`)
