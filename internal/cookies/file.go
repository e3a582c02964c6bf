package cookies

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxCookieFile = 16 << 20

// A cookieFile is what --cookies names.
type cookieFile struct {
	sum     string // tells a changed file; empty if there is none
	cookies []setCookie
}

// A setCookie is a cookie and where it was set, which decides where it goes.
type setCookie struct {
	at *url.URL
	*http.Cookie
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
	return cookieFile{fmt.Sprintf("%x", sha256.Sum256(text)), cookies}, nil
}

// parseCookies returns the cookies of a file, or the number of a line that is none.
func parseCookies(text string) (cookies []setCookie, bad int) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		cookie, ok := parseCookie(line)
		if !ok {
			return nil, i + 1
		}
		cookie.HttpOnly = httpOnly
		cookies = append(cookies, cookie)
	}
	return cookies, 0
}

// parseCookie reads: domain, subdomains too, path, secure, expiry, name, value.
func parseCookie(line string) (setCookie, bool) {
	var fields [6]string
	for i := range fields {
		end := strings.IndexAny(line+" ", " \t") // editors turn tabs into spaces
		fields[i], line = line[:end], strings.TrimLeft(line[end:], " \t")
	}
	expiry, err := strconv.ParseFloat(fields[4], 64)
	if err != nil || fields[5] == "" || strings.ContainsFunc(fields[5]+line, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return setCookie{}, false
	}
	host := strings.TrimPrefix(fields[0], ".")
	if name, port, _ := strings.Cut(host, ":"); !strings.Contains(port, ":") { // wget writes the port
		host = name
	}
	cookie := &http.Cookie{Path: fields[2], Secure: strings.EqualFold(fields[3], "true"), Name: fields[5], Value: line}
	if strings.EqualFold(fields[1], "true") {
		cookie.Domain = host
	}
	if expiry > 0 {
		cookie.Expires = time.Unix(int64(min(expiry, 1<<36)), 0)
	}
	return setCookie{&url.URL{Scheme: "https", Host: host, Path: "/"}, cookie}, true
}
