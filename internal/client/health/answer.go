package health

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	// MaxCompared is the size beyond which a body is taken for no maintenance page.
	MaxCompared = 512 << 10
	// Links are counted this far, which is enough to tell a page that has next to none.
	maxLinks = 8
	// A page this short with fewer links is also compared without its numbers.
	maxPlain = 32 << 10
)

// A Class is what an answer can say of its host.
type Class int

// The classes.
const (
	Neutral Class = iota // nothing: a file that is served while the application is down, or no answer of the host's
	Served               // a page, which shows that the host works unless other URLs get the same
	Moved                // a redirect or a sign-in page, which is in doubt if other URLs get the same
	Bad                  // an error, which is in doubt until the host is shown to work
)

// An Answer is how a request ended, as far as its host's health goes.
type Answer struct {
	URL   string `json:"url"`
	Class Class  `json:"class"`
	Kind  string `json:"kind,omitempty"`  // equal for answers that are alike; empty if it is like no other
	Words uint32 `json:"words,omitempty"` // of a short page: the sum of its text without numbers
	Links int    `json:"links,omitempty"`

	Status           int       `json:"-"`
	Odd              bool      `json:"-"` // it is in doubt even if no other URL gets the same
	SignIn           bool      `json:"-"` // it can hardly mean anything but "sign in first"
	Started, Arrived time.Time `json:"-"`
}

// Classify describes an answer. The body is nil if it was not read, or not all of it.
func Classify(requested string, status int, location, word string, body []byte) Answer {
	a := Answer{URL: requested, Status: status}
	switch {
	case word == record.ErrorChallenge:
		a.Class, a.Kind = Bad, "are a firewall's test for humans"
	case status >= http.StatusBadRequest:
		a.Class, a.Kind, a.SignIn = Bad, fmt.Sprint("answer ", status), status == http.StatusUnauthorized
	case word != "":
		a.Class, a.Kind = Bad, "fail with "+word
	case location != "":
		a.redirect(location)
	case status/100 == 2 || status == http.StatusNotModified:
		a.Class = Served
		if namesSignIn(requested) {
			a.Class = Moved
		}
		if body != nil && len(body) <= MaxCompared {
			a.Kind, a.Links = fmt.Sprintf("all give one page (%x-%08x)", len(body), crc32.ChecksumIEEE(body)), countLinks(body)
			if a.Links < maxLinks && len(body) <= maxPlain {
				a.Words = crc32.ChecksumIEEE(withoutNumbers(body, weburl.Target(requested)))
			}
		}
	}
	return a
}

// Like reports whether two answers are alike.
func (a Answer) Like(b Answer) bool {
	return a.Kind != "" && a.Kind == b.Kind || a.Words != 0 && a.Words == b.Words
}

func (a *Answer) redirect(location string) {
	to, query, _ := strings.Cut(location, "?")
	from, _, _ := strings.Cut(a.URL, "?")
	if strings.TrimSuffix(to, "/") == strings.TrimSuffix(from, "/") {
		return
	}
	a.Class, a.Kind = Moved, "redirect to "+to
	a.SignIn = namesSignIn(to) || NamesWayBack(query, a.URL)
	permanent := a.Status == http.StatusMovedPermanently || a.Status == http.StatusPermanentRedirect
	a.Odd = a.SignIn || !permanent && !strings.Contains(weburl.Target(to), path.Base(weburl.Target(from)))
}

// NamesWayBack reports whether the query of a redirect's target names the URL that was requested.
func NamesWayBack(query, requested string) bool {
	query, _ = url.QueryUnescape(query)
	target := weburl.Target(requested)
	return target != "/" && strings.Contains(query, target)
}

var separators = strings.NewReplacer("-", "", "_", "")

func namesSignIn(url string) bool {
	target := separators.Replace(strings.ToLower(weburl.Target(url)))
	return slices.ContainsFunc([]string{"login", "logon", "signin", "/auth/", "/authorize", "/sso"}, func(word string) bool {
		return strings.Contains(target, word)
	})
}

// withoutNumbers drops the words with a digit in them, such as the time or a request's ID, unless the URL has them too.
func withoutNumbers(body []byte, target string) []byte {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	own, kept := strings.FieldsFunc(target, apart), make([]byte, 0, len(body))
	for word := range bytes.FieldsFuncSeq(body, apart) {
		if !bytes.ContainsFunc(word, unicode.IsDigit) || slices.Contains(own, string(word)) {
			kept = append(append(kept, word...), ' ')
		}
	}
	return kept
}

func countLinks(body []byte) (n int) {
	for n < maxLinks {
		_, after, found := bytes.Cut(body, []byte("<"))
		if !found || len(after) < 2 {
			break
		}
		body = after
		if after[0]|0x20 == 'a' && after[1] <= ' ' {
			n++
		}
	}
	return n
}

// barer reports whether a page has far fewer links than another, as a maintenance page has.
func (a Answer) barer(other Answer) bool {
	return a.Class == Served && a.Kind != "" && 2*a.Links < other.Links
}

// MayPass reports whether a request that ended with that status and error may succeed a little later.
func MayPass(status int, word string) bool {
	switch word {
	case record.ErrorThrottled, record.ErrorTimeout, record.ErrorConnect, record.ErrorDNS, record.ErrorTLS,
		record.ErrorBody, record.ErrorProxy, record.ErrorRobotsUnreachable:
		return true
	}
	return word == "" && (status/100 == 5 && status != http.StatusNotImplemented || status == http.StatusRequestTimeout)
}
