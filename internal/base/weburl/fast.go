package weburl

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"
)

// Nearly every URL is canonical as it stands, or becomes so when put behind a
// part of its base. This file recognises those, a hundred times faster than
// the standard's parser. It may decline any URL, and a fuzz test holds what it
// accepts equal to parsePlain.

// What a byte means to the scans below. A slash, shifted right, selects dotLike.
const (
	stopsPath  = 1 << iota // escaped in a path, or ends it
	dotLike                // after a slash, it may start a dot segment
	slash                  // '/'
	stopsQuery             // escaped in a query, or ends it
	inHost
)

var classes = func() (t [256]byte) {
	for c := range t {
		if c <= ' ' || c > '~' {
			t[c] = stopsPath | stopsQuery
		}
	}
	for class, members := range map[byte]string{
		stopsPath: "\"#<>?^`{}\\", stopsQuery: `"#<>'`, dotLike: ".%", slash: "/",
		inHost: "abcdefghijklmnopqrstuvwxyz0123456789-._",
	} {
		for _, c := range members {
			t[c] |= class
		}
	}
	return t
}()

func isCanonical(s string) bool {
	n := originLength(s)
	return n > 0 && n < len(s) && len(s) <= MaxLength && s[n] == '/' && isCanonicalTail(s[n:])
}

// originLength measures the canonical scheme, host and port that s starts with, or returns 0.
func originLength(s string) int {
	start, defaultPort := len("https://"), "443"
	if strings.HasPrefix(s, "http://") {
		start, defaultPort = len("http://"), "80"
	} else if !strings.HasPrefix(s, "https://") {
		return 0
	}
	end := start
	for end < len(s) && classes[s[end]]&inHost != 0 {
		end++
	}
	if !isCanonicalHost(s[start:end]) {
		return 0
	}
	if end == len(s) || s[end] != ':' {
		return end
	}
	start = end + 1
	for end = start; end < len(s) && isDigit(s[end]); {
		end++
	}
	port := s[start:end]
	if port == "" || port[0] == '0' || port == defaultPort || len(port) > 5 || len(port) == 5 && port > "65535" {
		return 0
	}
	return end
}

// isCanonicalHost relies on the standard's rule that a host which ends in a number is an address.
func isCanonicalHost(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last == "" || !isDigit(last[0]) {
		return last != ""
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// isCanonicalTail reports whether a path and query, put behind a slash, stay as they are.
func isCanonicalTail(s string) bool {
	previous := byte(slash)
	for i := range len(s) {
		class := classes[s[i]]
		if class&(stopsPath|previous>>1&dotLike) != 0 {
			if s[i] == '?' {
				return isCanonicalQuery(s[i:])
			}
			if class&stopsPath != 0 || startsDotSegment(s[i:]) {
				return false
			}
		}
		previous = class
	}
	return true
}

func startsDotSegment(s string) bool {
	if s[0] == '%' {
		return strings.HasPrefix(s, "%2e") || strings.HasPrefix(s, "%2E")
	}
	return len(s) == 1 || strings.IndexByte("./?%", s[1]) >= 0
}

func isCanonicalQuery(s string) bool {
	for i := range len(s) {
		if classes[s[i]]&stopsQuery != 0 {
			return false
		}
	}
	return true
}

// resolveFast takes a ref without fragment or surrounding spaces.
func (b *Base) resolveFast(ref string) (string, bool) {
	if strings.HasPrefix(ref, "//") && b.origin != "" {
		ref = b.origin[:strings.IndexByte(b.origin, '/')] + ref
	}
	if n := originLength(ref); n > 0 {
		switch origin, tail := ref[:n], ref[n:]; {
		case tail == "" || tail[0] == '?':
			return join(origin+"/", tail)
		case tail[0] != '/':
			return "", false
		case isCanonicalTail(tail):
			return ref, true
		default:
			return join(origin, tail)
		}
	}
	switch {
	case b.origin == "" || scheme(ref) != "":
		return "", false
	case ref == "":
		return b.url, true
	case ref[0] == '?':
		return join(b.path, ref)
	case ref[0] == '/':
		return join(b.origin, ref)
	}
	return join(b.climb(ref))
}

// climb returns the directory that the leading dot segments of ref lead to, and the rest of ref.
func (b *Base) climb(ref string) (directory, rest string) {
	directory = b.directory
	for {
		switch {
		case strings.HasPrefix(ref, "./"):
			ref = ref[len("./"):]
		case !strings.HasPrefix(ref, "../"):
			return directory, ref
		case len(directory) > len(b.origin)+1:
			directory = directory[:strings.LastIndexByte(directory[:len(directory)-1], '/')+1]
			fallthrough
		default:
			ref = ref[len("../"):]
		}
	}
}

// join also covers text outside ASCII, which fills the links of most of the world's sites.
func join(head, tail string) (string, bool) {
	if !isCanonicalTail(tail) {
		if !utf8.ValidString(tail) {
			return "", false
		}
		tail = Escape(tail, func(c byte) bool { return c == ' ' || c >= utf8.RuneSelf })
		if !isCanonicalTail(tail) {
			return "", false
		}
	}
	return head + tail, true
}

// Escape percent-encodes the bytes of s that are chosen.
func Escape(s string, chosen func(byte) bool) string {
	if !slices.ContainsFunc([]byte(s), chosen) {
		return s
	}
	const hex = "0123456789ABCDEF"
	var b strings.Builder
	b.Grow(3 * len(s))
	for _, c := range []byte(s) {
		if chosen(c) {
			b.Write([]byte{'%', hex[c>>4], hex[c&15]})
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
