package health

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"path"
	"regexp"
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

// A Class is a row of the table of answers.
type Class int

// The classes. Those from Gone on are errors, and those from Busy on may pass by themselves.
const (
	Neutral Class = iota // says nothing of the host: a file that is served while the application is down, or a URL that was not requested
	Page
	Redirect
	Gone
	Closed // to this visitor
	Busy   // the host asks us to slow down
	Failed
)

// The table of answers. An error's word counts before the status, and a status before its hundred.
var (
	classOfWord = map[string]Class{
		record.ErrorRedirectLoop: Gone, record.ErrorProtocol: Gone,
		record.ErrorChallenge: Closed,
		record.ErrorThrottled: Busy,
		record.ErrorTimeout:   Failed, record.ErrorConnect: Failed, record.ErrorDNS: Failed, record.ErrorTLS: Failed,
		record.ErrorBody: Failed, record.ErrorProxy: Failed, record.ErrorRobotsUnreachable: Failed,
	}
	classOfStatus = map[int]Class{
		304: Page,
		501: Gone,
		401: Closed, 402: Closed, 403: Closed, 407: Closed, 451: Closed, 999: Closed,
		429: Busy, 503: Busy, 508: Busy, 509: Busy, 529: Busy, // the last three are shared hosts' statuses for a limit
		408: Failed,
	}
	classOfHundred = map[int]Class{2: Page, 3: Redirect, 4: Gone, 5: Failed}
)

// ClassOf returns the class of a request that ended with that status and error.
func ClassOf(status int, word string) Class {
	if word != "" {
		return classOfWord[word]
	} else if class, listed := classOfStatus[status]; listed {
		return class
	}
	return classOfHundred[status/100]
}

// MayPass reports whether a request that ended with that status and error may succeed a little later.
func MayPass(status int, word string) bool { return ClassOf(status, word) >= Busy }

// An Answer is how a request ended, as far as its host's health goes.
type Answer struct {
	URL    string `json:"url"`
	Class  Class  `json:"class"`
	Kind   string `json:"kind,omitempty"`  // equal for answers that are alike; empty if it is like no other
	Words  uint32 `json:"words,omitempty"` // of a short page: the sum of its text without numbers, and of its links
	Links  int    `json:"links,omitempty"`
	Shared bool   `json:"shared,omitempty"` // of a kept page: another URL has got the same since

	Status           int       `json:"-"`
	Elsewhere        bool      `json:"-"` // a temporary redirect to a page of another name, or any to a sign-in page
	SignIn           bool      `json:"-"` // it can hardly mean anything but "sign in first"
	Started, Arrived time.Time `json:"-"`
}

// Classify describes an answer. The body is nil if it was not read, or not all of it.
func Classify(requested string, status int, location, word string, body []byte) Answer {
	a := Answer{URL: requested, Status: status, Class: ClassOf(status, word), SignIn: status == http.StatusUnauthorized}
	switch {
	case word == record.ErrorChallenge:
		a.Kind = "are a firewall's test for humans"
	case word != "" && status < http.StatusBadRequest:
		a.Kind = "fail with " + word
	case a.IsError():
		a.Kind = fmt.Sprint("answer ", status)
	case a.Class == Redirect:
		a.redirect(location)
	case namesSignIn(requested): // it is served when nothing else is
		a.Class = Neutral
	case body != nil && len(body) <= MaxCompared:
		a.Kind, a.Links = fmt.Sprintf("all give one page (%x-%08x)", len(body), crc32.ChecksumIEEE(body)), countLinks(body)
		if a.Links < maxLinks && len(body) <= maxPlain {
			a.Words = crc32.ChecksumIEEE(append(withoutNumbers(body, weburl.Target(requested)), bytes.Join(anchorTarget.FindAll(body, maxLinks), nil)...))
		}
	}
	return a
}

// IsError reports whether the answer is neither a page nor a redirect.
func (a Answer) IsError() bool { return a.Class >= Gone }

// Like reports whether two answers are alike.
func (a Answer) Like(b Answer) bool {
	return a.Kind != "" && a.Kind == b.Kind || a.Words != 0 && a.Words == b.Words
}

// Key is equal for like answers of one URL.
func (a Answer) Key() string {
	if a.Words != 0 {
		return fmt.Sprintf("a short page (%08x)", a.Words)
	}
	return a.Kind
}

// fewerLinks reports whether a page has far fewer links than another, as a maintenance page has.
func (a Answer) fewerLinks(other Answer) bool {
	return a.Class == Page && a.Kind != "" && 2*a.Links < other.Links
}

func (a *Answer) redirect(location string) {
	to, query, _ := strings.Cut(location, "?")
	from, _, _ := strings.Cut(a.URL, "?")
	if to == "" || strings.TrimSuffix(to, "/") == strings.TrimSuffix(from, "/") {
		a.Class = Neutral
		return
	}
	a.Kind, a.SignIn = "redirect to "+to, namesSignIn(to) || NamesWayBack(query, a.URL)
	permanent := a.Status == http.StatusMovedPermanently || a.Status == http.StatusPermanentRedirect
	renamed := !strings.Contains(weburl.Target(to)+"/", "/"+path.Base(weburl.Target(from))+"/")
	a.Elsewhere = a.SignIn || !permanent && renamed
}

var signInWords = []string{"login", "logon", "signin", "signon", "userlogin", "auth", "authorize", "sso"}

// namesSignIn looks for whole words, so that /designing/ and /catalog-index are pages like any other.
func namesSignIn(url string) bool {
	last := ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(weburl.Target(url)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(signInWords, word) || len(word) == 2 && slices.Contains(signInWords, last+word) {
			return true
		}
		last = word
	}
	return false
}

// NamesWayBack reports whether the query of a redirect's target names the URL that was requested.
func NamesWayBack(query, requested string) bool {
	query, _ = url.QueryUnescape(query)
	target := weburl.Target(requested)
	return target != "/" && strings.Contains(query, target)
}

var anchorTarget = regexp.MustCompile(`<[aA]\s[^<>]*(href|HREF)=[^\s>]+`)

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
