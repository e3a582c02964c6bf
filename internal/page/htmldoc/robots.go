package htmldoc

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/language"

	"pipecrawl/internal/base/record"
)

// ownName is the name under which a page can address this crawler alone.
const ownName = "pipecrawl"

// SearchRobot returns the robot in whose view a page is indexable or not, for a value of --robots-agent.
func SearchRobot(agent string) string {
	if name := robotName(agent); name != "" && name != ownName {
		return name
	}
	return "googlebot"
}

func robotName(agent string) string {
	name, _ := cutBefore(strings.ToLower(strings.TrimSpace(agent)), "/ ")
	return name
}

// robotsHeader takes one X-Robots-Tag, in which "otherbot:" addresses what follows to that crawler.
func (p *Parser) robotsHeader(header string) {
	to, parts, first := "robots", strings.Split(header, ","), 0
	for i, part := range parts {
		name, rest, ok := strings.Cut(part, ":")
		if name = strings.ToLower(strings.TrimSpace(name)); ok && isAgent(name) {
			p.obey(to, strings.Join(parts[first:i], ","))
			to, parts[i], first = name, rest, i
		}
	}
	p.obey(to, strings.Join(parts[first:], ","))
}

// isAgent tells a crawler's name from a directive that takes a value, and from the time in a date.
func isAgent(name string) bool {
	return name != "unavailable_after" && !strings.HasPrefix(name, "max-") && !strings.Contains(name, " ")
}

// obey takes a list of robots directives. What is addressed to the search robot alone does not decide what we request.
func (p *Parser) obey(to, directives string) {
	toUs := to == "robots" || to == "*" || to == ownName || to != "" && to == robotName(p.Agent)
	if !toUs && to != SearchRobot(p.Agent) {
		return
	}
	facts := &p.doc.Facts
	isValue := false // as "none" is in "max-image-preview: none"
	for word := range strings.FieldsFuncSeq(strings.ToLower(directives), isListSeparator) {
		none := word == "none" && !isValue
		facts.NoIndex = facts.NoIndex || none || word == "noindex"
		facts.NoFollow = facts.NoFollow || toUs && (none || word == "nofollow")
		isValue = strings.HasSuffix(word, ":")
	}
	if end := unavailableAfter(directives); end != "" {
		facts.UnavailableAfter = min(cmp.Or(facts.UnavailableAfter, end), end)
	}
}

func isListSeparator(r rune) bool { return r <= ' ' || r == ',' || r == ';' }

var (
	endDate = regexp.MustCompile(`(?i)unavailable_after\s*:\s*(?:[a-z]+,\s*)?([^,;]+)`)
	// dateLayouts are those of ISO 8601, RFC 822 and RFC 850, less the day of the week.
	dateLayouts = []string{"2006-01-02", "2 Jan 2006", "2 Jan 06", "2-Jan-2006", "2-Jan-06", "2 January 2006"}
	timeLayouts = []string{"", "T15:04:05", "T15:04", " 15:04:05", " 15:04"}
	zoneLayouts = []string{"", "Z07:00", "Z0700", " -0700", " MST"}
)

// unavailableAfter returns the time of that directive in UTC, or "" if it has none that can be read.
func unavailableAfter(directives string) string {
	if !strings.Contains(directives, "_") {
		return ""
	}
	found := endDate.FindStringSubmatch(directives)
	for i := 0; found != nil && i < len(dateLayouts); i++ {
		for _, clock := range timeLayouts {
			for _, zone := range zoneLayouts {
				if end, err := time.Parse(dateLayouts[i]+clock+zone, strings.ToUpper(strings.TrimSpace(found[1]))); err == nil {
					return end.UTC().Format(time.RFC3339)
				}
			}
		}
	}
	return ""
}

// Expired reports whether a page's unavailable_after had passed when it was requested.
func Expired(page *record.Record) bool {
	return page.UnavailableAfter != "" && page.UnavailableAfter < cmp.Or(page.At, time.Now().UTC().Format(time.RFC3339))
}

var languageCode = regexp.MustCompile(`^([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?$`)

// IsLanguage accepts what hreflang takes: x-default, or the shortest code of a language, then perhaps a script and a region.
func IsLanguage(code string) bool {
	parts := languageCode.FindStringSubmatch(strings.ToLower(code))
	if parts == nil {
		return strings.EqualFold(code, "x-default")
	}
	base, badBase := language.ParseBase(parts[1])
	_, badScript := language.ParseScript(cmp.Or(parts[2], "latn"))
	region, badRegion := language.ParseRegion(cmp.Or(parts[3], "us"))
	isPlace := region.IsCountry() && region.Canonicalize() == region
	if len(parts[3]) == 3 {
		isPlace = region.IsGroup() // as in es-419
	}
	return cmp.Or(badBase, badScript, badRegion) == nil && base.String() == parts[1] && isPlace
}
