package htmldoc

import "strings"

// scan is the fast lexer: it copies nothing, and decodes only what is asked
// for. It returns false for the rare page that takes more than this (a NUL,
// CDATA, a script within a script's comment), which tokenize then reads anew.
// A fuzz test holds the two equal.
func (p *Parser) scan(body string) bool {
	if strings.IndexByte(body, 0) >= 0 {
		return false
	}
	p.stretch.end = 0
	return p.scanPart(body)
}

// scanPart reads a page, or the content of its noscript, which is not skimmed.
func (p *Parser) scanPart(body string) bool {
	s, at := scanner{Parser: p, body: body}, 0
	for at != declined && at < len(body) {
		if p.state.skims() {
			at = s.skim(at)
		}
		switch {
		case at == len(body):
		case body[at] == '<':
			at = s.markup(at)
		case body[at] == '&':
			at = s.reference(at, len(body))
		default:
			at = s.characters(at, indexFrom(body, at, '<'))
		}
	}
	return at != declined
}

// A scanner's methods take a place in the body, and return the place after what they have read.
type scanner struct {
	*Parser
	body string
}

const declined = -1

// What a byte means within a tag.
const (
	isSpace  = 1 << iota
	endsName // of a tag or an attribute
	isUpper
	isEquals
)

var classes = func() (t [256]uint8) {
	for _, c := range spaces {
		t[c] = isSpace | endsName
	}
	for c := 'A'; c <= 'Z'; c++ {
		t[c] = isUpper
	}
	t['/'], t['>'], t['='] = endsName, endsName, isEquals
	return t
}()

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// indexFrom returns the place of the next c, or the end.
func indexFrom(s string, at int, c byte) int {
	if i := strings.IndexByte(s[at:], c); i >= 0 {
		return at + i
	}
	return len(s)
}

func (s *scanner) characters(at, end int) int {
	for at < end {
		next := indexFrom(s.body[:end], at, '&')
		s.text(s.body[at:next])
		if next == end {
			break
		}
		at = s.reference(next, end)
	}
	return end
}

// reference reads what starts with "&".
func (s *scanner) reference(at, end int) int {
	text, n := decodeReference(s.body[at:end])
	s.text(text)
	return at + n
}

// markup reads what starts with "<".
func (s *scanner) markup(at int) int {
	switch rest := s.body[at+1:]; {
	case rest != "" && isLetter(rest[0]):
		return s.startTag(at + 1)
	case len(rest) > 1 && rest[0] == '/' && isLetter(rest[1]):
		return s.endTag(at + 2)
	case strings.HasPrefix(rest, "!--"):
		return endOfComment(s.body, at+len("<!--"))
	case strings.HasPrefix(rest, "![CDATA[") && (s.state.xml || s.state.svg > 0):
		return declined
	case rest != "" && (rest[0] == '!' || rest[0] == '?' || rest[0] == '/' && len(rest) > 1):
		if len(rest) < len("!DOCTYPE ") {
			return declined
		}
		return indexFrom(s.body, at, '>') + 1
	}
	s.text("<")
	return at + 1
}

func endOfComment(body string, start int) int {
	for at := start; ; at++ {
		at = indexFrom(body, at, '>')
		inside := body[start:at]
		if at == len(body) || inside == "" || inside == "-" || strings.HasSuffix(inside, "--") || strings.HasSuffix(inside, "--!") {
			return at + 1
		}
	}
}

func (s *scanner) startTag(at int) int {
	at = s.tag.read(s.body, at)
	if at > len(s.body) {
		return at
	}
	if s.body[at-2] == '/' && !s.tag.selfClosing && s.closesItself() {
		return declined // whether <a b=c/> closes itself, the tokenizer decides
	}
	s.start()
	if s.state.raw != "" {
		return s.rawText(at)
	}
	return at
}

func (s *scanner) endTag(at int) int {
	if strings.HasPrefix(s.body[at:], "a>") {
		s.end("a")
		return at + len("a>")
	}
	at = s.tag.read(s.body, at)
	if at <= len(s.body) {
		s.end(s.tag.name)
	}
	return at
}

// read starts at the tag's name. For a tag that never ends it returns a place beyond the body.
func (t *tag) read(body string, at int) int {
	t.attributes, t.encoded, t.selfClosing = t.attributes[:0], true, false
	t.name, at = readName(body, at, endsName)
	for at < len(body) {
		switch c := body[at]; {
		case c == '>':
			return at + 1
		case classes[c]&endsName != 0:
			at++
			t.selfClosing = c == '/'
		default:
			var a attribute
			a.name, at = readName(body, at, endsName|isEquals)
			a.value, at = readValue(body, at)
			t.add(a)
			t.selfClosing = false
		}
	}
	return len(body) + 1
}

// readName takes the first byte whatever it is, as the standard does with "=".
func readName(body string, start int, stops uint8) (string, int) {
	at, seen := start+1, classes[body[start]]
	for ; at < len(body) && classes[body[at]]&stops == 0; at++ {
		seen |= classes[body[at]]
	}
	if seen&isUpper != 0 {
		return lowerASCII(body[start:at]), at
	}
	return body[start:at], at
}

func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if classes[c]&isUpper != 0 {
			b[i] |= 0x20
		}
	}
	return view(b)
}

func readValue(body string, at int) (string, int) {
	at = skipSpaces(body, at)
	if at == len(body) || body[at] != '=' {
		return "", at
	}
	at = skipSpaces(body, at+1)
	if at < len(body) && (body[at] == '"' || body[at] == '\'') {
		end := indexFrom(body, at+1, body[at])
		return body[at+1 : end], end + 1
	}
	start := at
	for at < len(body) && body[at] != '>' && classes[body[at]]&isSpace == 0 {
		at++
	}
	return body[start:at], at
}

func skipSpaces(body string, at int) int {
	for at < len(body) && classes[body[at]]&isSpace != 0 {
		at++
	}
	return at
}

// rawText reads the content of an element such as script, up to its end tag.
func (s *scanner) rawText(start int) int {
	name := s.state.raw
	end := endOfRawText(s.body, start, name)
	switch content := s.body[start:end]; {
	case name == "plaintext", name == "script" && mayNest(content):
		return declined
	case name == "noscript" && s.state.templates == 0:
		if !s.readNoscript(content, s.scanPart) {
			return declined
		}
	case name == "title", name == "textarea":
		s.characters(start, end)
	default:
		s.text(content)
	}
	return end
}

func endOfRawText(body string, at int, name string) int {
	for at = indexFrom(body, at, '<'); at < len(body) && !closes(body[at:], name); {
		at = indexFrom(body, at+1, '<')
	}
	return at
}

func closes(s, name string) bool {
	end := len("</") + len(name)
	return len(s) > end && s[1] == '/' && classes[s[end]]&endsName != 0 && lowerASCII(s[2:end]) == name
}

// mayNest reports whether the first "</script" may belong to a script within a comment.
func mayNest(script string) bool {
	_, comment, found := strings.Cut(script, "<!--")
	return found && strings.Contains(lowerASCII(comment), "<script")
}
