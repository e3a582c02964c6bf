package diff

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// Redirects are the values of --redirects. Each writes a rule for every suggestion.
var Redirects = map[string]Format{"nginx": rules(nginxRule), "apache": rules(apacheRule), "netlify": rules(netlifyRule)}

func rules(rule func(target, to string) string) Format {
	return func(w io.Writer) func(*Difference) error {
		return func(d *Difference) error {
			if d.Suggest == "" {
				return nil
			}
			_, err := io.WriteString(w, rule(weburl.Target(d.URL), d.Suggest)+"\n")
			return err
		}
	}
}

// pattern matches a target as it is sent. One without a query matches with any, unless the rule would then catch its own redirect.
func pattern(target, to string) string {
	quoted := strings.NewReplacer(`\\`, `\x5c`, `"`, `\x22`).Replace(regexp.QuoteMeta(target))
	if strings.Contains(target+to, "?") {
		return quoted
	}
	return quoted + `(\?.*)?`
}

// escapeDestination escapes what a server's configuration would take for a variable or a quote.
var escapeDestination = strings.NewReplacer("$", "%24", `\`, "%5C", `"`, "%22")

// nginxRule is an if, because a location may stand only once, and would come after the server's other redirects.
func nginxRule(target, to string) string {
	return fmt.Sprintf(`if ($request_uri ~ "^%s$") { return 301 "%s"; }`, pattern(target, to), escapeDestination.Replace(to))
}

// apacheRule uses mod_rewrite, because Redirect matches a decoded path and no query.
func apacheRule(target, to string) string {
	return fmt.Sprintf("RewriteCond %%{THE_REQUEST} \"^\\S+ %s \"\nRewriteRule ^ \"%s\" [R=301,NE,QSD,L]",
		pattern(target, to), strings.ReplaceAll(escapeDestination.Replace(to), "%", `\%`))
}

// netlifyRule escapes what would be a placeholder. The "!" lets the rule win over a file of that name.
func netlifyRule(target, to string) string {
	literal := strings.NewReplacer(":", "%3A", "*", "%2A").Replace
	path, query, _ := strings.Cut(literal(target), "?")
	from := strings.TrimSpace(path + " " + strings.ReplaceAll(query, "&", " "))
	return fmt.Sprintf("%s %s%s 301!", from, weburl.Origin(to), literal(weburl.Target(to)))
}
