package htmldoc

import "strings"

func (p *Parser) readHeaders(headers map[string]string) {
	refresh, _, _ := strings.Cut(headers["refresh"], "\n") // of several, a browser obeys the first
	p.addRefresh(refresh, true)
	for rest := headers["link"]; rest != ""; {
		rest = p.linkHeader(rest)
	}
	for line := range strings.Lines(headers["x-robots-tag"]) {
		p.robotsHeader(line)
	}
}

// refreshTarget returns the URL in "5; url='/next'", read as the HTML standard says, or "".
func refreshTarget(content string) string {
	content = strings.TrimLeft(content, spaces)
	rest := strings.TrimLeft(content, "0123456789.")
	if rest == content || rest == "" || !strings.Contains(spaces+";,", rest[:1]) {
		return ""
	}
	rest = strings.TrimLeft(rest, spaces)
	if rest != "" && (rest[0] == ';' || rest[0] == ',') {
		rest = strings.TrimLeft(rest[1:], spaces)
	}
	if name, value, ok := strings.Cut(rest, "="); ok && strings.EqualFold(strings.TrimRight(name, spaces), "url") {
		rest = strings.TrimLeft(value, spaces)
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return strings.Trim(rest, spaces)
}

// linkHeader takes the first link of a Link header (RFC 8288), and returns what follows it.
func (p *Parser) linkHeader(header string) string {
	_, header, _ = strings.Cut(header, "<")
	href, rest, _ := strings.Cut(header, ">")
	link, elsewhere := Link{Href: href, InHeader: true}, false
	var media, lang string
	for rest = strings.TrimLeft(rest, spaces); strings.HasPrefix(rest, ";"); rest = strings.TrimLeft(rest, spaces) {
		var name, value string
		name, value, rest = cutParameter(rest[1:])
		switch {
		case name == "rel" && link.Rel == "":
			link.Rel = relOf(value)
		case name == "type":
			media = value
		case name == "hreflang":
			lang = value
		case name == "anchor": // then the link starts at another resource
			elsewhere = value != "" && value[0] != '#'
		}
	}
	if !elsewhere {
		p.addRelated(link, media, lang)
	}
	return rest
}

func cutParameter(s string) (name, value, rest string) {
	name, rest = cutBefore(s, "=;,\n")
	name = strings.ToLower(strings.TrimSpace(name))
	if !strings.HasPrefix(rest, "=") {
		return name, "", rest
	}
	rest = strings.TrimLeft(rest[1:], spaces)
	if !strings.HasPrefix(rest, `"`) {
		value, rest = cutBefore(rest, ";,\n")
		return name, strings.Trim(value, spaces+"'"), rest
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return name, rest[1:i], rest[i+1:]
		}
	}
	return name, rest[1:], ""
}

func cutBefore(s, stops string) (before, rest string) {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}
