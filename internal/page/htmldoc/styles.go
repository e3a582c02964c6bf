package htmldoc

import (
	"strconv"
	"strings"
)

func (p *Parser) readStyles(css string) {
	eachStyleURL(css, func(href string, _ int) { p.addAsset(href, "") })
}

// eachStyleURL visits what a style sheet or a style attribute loads, by url(), @import and image-set(), with its place.
func eachStyleURL(css string, visit func(href string, at int)) {
	depth, imageSet := 0, -1 // of parentheses: now, and where an image-set opened
	importing, naming := false, false
	for at := 0; at < len(css); {
		switch rest := css[at:]; {
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest[2:], "*/")
			at = len(css) - len(after)
		case rest[0] == '"' || rest[0] == '\'':
			text, n := cssText(rest[1:], rest[:1]+"\n\r\f")
			if !naming && (importing || depth == imageSet) {
				visit(text, at)
			}
			at, importing = at+1+n, false
		case isCSSName(rest[0]):
			n := 1
			for n < len(rest) && isCSSName(rest[n]) {
				n++
			}
			name, calls := rest[:n], strings.HasPrefix(rest[n:], "(")
			at += n
			switch {
			case calls && strings.EqualFold(name, "url"):
				href, n := cssURL(css[at+1:])
				if !naming {
					visit(href, at)
				}
				at, importing = at+1+n, false
			case calls && (strings.EqualFold(name, "image-set") || strings.EqualFold(name, "-webkit-image-set")):
				imageSet = depth + 1
			case name[0] == '@':
				importing = strings.EqualFold(name, "@import")
				naming = !importing // as in @namespace and @supports, whose URLs are not loaded
			}
		default:
			switch rest[0] {
			case '(':
				depth++
			case ')':
				depth = max(depth-1, 0)
				if depth < imageSet {
					imageSet = -1
				}
			case ';', '{', '}':
				importing, naming = false, false
			case '\\':
				at++
			}
			at++
		}
	}
}

func isCSSName(c byte) bool { return isAlphanumeric(c) || c == '-' || c == '_' || c == '@' }

// cssURL reads what follows "url(", and returns how much that was.
func cssURL(s string) (string, int) {
	at := skipSpaces(s, 0)
	if at == len(s) || s[at] != '"' && s[at] != '\'' {
		href, n := cssText(s[at:], ")")
		href = strings.TrimRight(href, spaces)
		if strings.ContainsAny(s[at:at+n], `("'`) {
			href = "" // a browser drops it
		}
		return href, at + n
	}
	href, n := cssText(s[at+1:], s[at:at+1]+"\n\r\f")
	return href, min(indexFrom(s, at+1+n, ')')+1, len(s))
}

// cssText reads up to one of the stops, and resolves escapes. It returns how much that was, the stop included.
func cssText(s, stops string) (string, int) {
	var text []byte
	for at := 0; at < len(s); at++ {
		switch c := s[at]; {
		case strings.IndexByte(stops, c) >= 0:
			return view(text), at + 1
		case c != '\\' || at+1 == len(s):
			text = append(text, c)
		default:
			escape := s[at+1 : min(at+7, len(s))]
			n := len(escape) - len(strings.TrimLeft(escape, "0123456789abcdefABCDEF"))
			if n == 0 {
				text, at = append(text, escape[0]), at+1
				continue
			}
			r, _ := strconv.ParseInt(escape[:n], 16, 32)
			text, at = append(text, string(rune(r))...), at+n
			if strings.HasPrefix(s[at+1:], " ") {
				at++
			}
		}
	}
	return view(text), len(s)
}
