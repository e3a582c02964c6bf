package cookies

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxCookieFile = 16 << 20

// A cookieFile is what --cookies names.
type cookieFile struct {
	path    string
	sum     string // tells a changed file; empty if there is none
	cookies []cookie
}

func readCookieFile(path string) (cookieFile, error) {
	f, err := os.Open(path)
	if err != nil {
		return cookieFile{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxCookieFile+1))
	if err != nil {
		return cookieFile{}, err
	} else if len(text) > maxCookieFile {
		return cookieFile{}, fmt.Errorf("%s is longer than %d MiB, the limit", path, maxCookieFile>>20)
	}
	cookies, bad := parseCookies(string(text))
	if bad > 0 {
		return cookieFile{}, fmt.Errorf("%s:%d: not a cookie in the Netscape format, which has seven fields a line; export a cookies.txt", path, bad)
	}
	return cookieFile{path, fmt.Sprintf("%x", sha256.Sum256(text)), cookies}, nil
}

// parseCookies returns the cookies of a file, or the number of a line that is none.
func parseCookies(text string) (cookies []cookie, bad int) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		c, ok := parseFields(strings.SplitN(line+"\t", "\t", fileFields))
		if !ok {
			c, ok = parseFields(blanks.Split(line+" ", fileFields)) // editors turn tabs into spaces
		}
		if !ok {
			return nil, i + 1
		}
		c.httpOnly = httpOnly
		cookies = append(cookies, c)
	}
	return cookies, 0
}

// A line's fields are: domain, subdomains too, path, secure, expiry, name, value.
const fileFields = 7

var blanks = regexp.MustCompile(`[ \t]+`)

// parseFields allows an empty expiry or name, as Python's cookie jar writes them.
func parseFields(fields []string) (c cookie, ok bool) {
	if len(fields) < fileFields || fields[1] == "" || fields[3] == "" {
		return c, false
	}
	c.name, c.value, c.path = trim(fields[5]), trim(fields[6]), cmp.Or(fields[2], "/")
	expiry, err := strconv.ParseFloat(cmp.Or(fields[4], "0"), 64)
	if err != nil || c.pair() == "" || hasControl(c.pair()) {
		return c, false
	}
	if expiry > 0 {
		c.expires = time.Unix(int64(min(expiry, 1<<36)), 0)
	}
	c.domain = strings.ToLower(strings.TrimPrefix(fields[0], "."))
	if name, port, _ := strings.Cut(c.domain, ":"); !strings.Contains(port, ":") { // wget writes the port
		c.domain = name
	}
	c.subdomains, c.secure = strings.EqualFold(fields[1], "true") && hasSubdomains(c.domain), strings.EqualFold(fields[3], "true")
	return c, true
}
