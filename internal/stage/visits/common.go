package visits

import (
	"strconv"
	"strings"
	"time"
)

// parseCommon reads the formats of Apache and nginx:
//
//	[vhost] address ident user [time] "request" status bytes ["referrer" "agent"] [further fields]
func parseCommon(line string, v *Visit, c *clock) bool {
	head, rest, found := strings.Cut(line, `] "`)
	open := strings.LastIndexByte(head, '[')
	if !found || open < 0 {
		return false
	}
	var ok bool
	if v.At, ok = c.read(head[open+1:]); !ok {
		return false
	}
	v.host, v.Address = hostAndAddress(head[:open])
	request, rest := unquote(rest)
	v.setRequest(request)
	status, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	size, rest, _ := strings.Cut(rest, " ")
	v.Status, v.Bytes = whole(status), whole(size)
	for _, field := range []*string{&v.From, &v.Agent} {
		if inner, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); quoted {
			*field, rest = unquote(inner)
			*field = given(*field)
		}
	}
	for field := range strings.FieldsSeq(rest) {
		if seconds := requestTime(field); seconds != "" {
			v.MS = milliseconds(seconds)
			break
		}
	}
	return len(status) == 3
}

// hostAndAddress takes the words before the ident, which is nearly always "-".
func hostAndAddress(head string) (host, address string) {
	words, _, found := strings.Cut(head, " - ")
	if !found {
		address, _, _ = strings.Cut(head, " ")
		return "", address
	}
	last := strings.LastIndexByte(words, ' ')
	if last < 0 {
		return "", words
	}
	host, address = words[:last], words[last+1:]
	if strings.ContainsAny(host, " ,|") || strings.HasSuffix(host, ":") { // proxies' addresses, or what syslog puts first
		host = ""
	}
	return host, address
}

// requestTime returns the seconds in a further field that is written as nginx writes $request_time, or "".
// A whole number may be in any unit, or no time at all.
func requestTime(field string) string {
	for _, name := range []string{"rt=", "request_time="} {
		field = strings.TrimPrefix(field, name)
	}
	field = strings.Trim(field, `"`)
	if before, after, _ := strings.Cut(field, "."); len(after) != 3 || len(before) > 5 || strings.Trim(before+after, "0123456789") != "" {
		return ""
	}
	return field
}

// unquote reads up to the closing quote, and undoes the escapes of both servers.
func unquote(text string) (value, rest string) {
	value, rest, _ = strings.Cut(text, `"`)
	if !strings.Contains(value, `\`) {
		return value, rest
	}
	var plain []byte
	for text != "" && text[0] != '"' {
		c, size := text[0], 1
		if c == '\\' {
			if r, _, tail, err := strconv.UnquoteChar(text, '"'); err == nil && r <= 0xff {
				c, size = byte(r), len(text)-len(tail)
			}
		}
		plain, text = append(plain, c), text[size:]
	}
	return string(plain), strings.TrimPrefix(text, `"`)
}

// given returns "" for the dash that stands for no value.
func given(value string) string {
	if value == "-" {
		return ""
	}
	return value
}

func whole(text string) int {
	n, _ := strconv.ParseInt(text, 10, 48) // a sum of many must not overflow
	return int(max(n, 0))
}

func milliseconds(seconds string) int {
	s, err := strconv.ParseFloat(seconds, 64)
	if err != nil || !(s >= 0 && s < 1e6) {
		return -1
	}
	return int(1000*s + 0.5)
}

// A clock reads times, and remembers the last, which the next line often has too.
type clock struct {
	text string
	time time.Time
}

var timeLayouts = []string{"02/Jan/2006:15:04:05 -0700", time.RFC3339, time.DateTime, "2006-01-02T15:04:05Z0700", "2006/01/02 15:04:05"}

func (c *clock) read(text string) (time.Time, bool) {
	if text == c.text {
		return c.time, text != ""
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			c.text, c.time = text, t.UTC().Truncate(time.Second)
			return c.time, true
		}
	}
	const billion = 1e9
	since1970, err := strconv.ParseFloat(text, 64)
	if err != nil || !(since1970 > billion/10 && since1970 < 1e19) {
		return time.Time{}, false
	}
	for since1970 > 10*billion { // milliseconds or less
		since1970 /= 1000
	}
	return time.Unix(int64(since1970), 0).UTC(), true
}
