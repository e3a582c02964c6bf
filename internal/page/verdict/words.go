package verdict

import (
	"net/http"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
)

var errorWords = map[string]string{
	record.ErrorRobots:            "forbidden by robots.txt",
	record.ErrorRobotsUnreachable: "robots.txt unreadable",
	record.ErrorThrottled:         "told to slow down",
	record.ErrorDNS:               "no such host",
	record.ErrorConnect:           "no connection",
	record.ErrorTLS:               "TLS failed",
	record.ErrorTimeout:           "timed out",
	record.ErrorBody:              "body cut short",
	record.ErrorRedirectLoop:      "redirect loop",
	record.ErrorPrivate:           "private address",
	record.ErrorProxy:             "proxy failed",
	record.ErrorRender:            "rendering failed",
	record.ErrorChallenge:         "stopped by a firewall's challenge",
	record.ErrorProtocol:          "an answer that is not valid HTTP",
	record.ErrorAction:            "not requested, since it looks like an action",
	record.ErrorSoftNotFound:      "not found, though it answers 200",
	record.ErrorWrongType:         "a page in place of the file",
	record.ErrorUnchecked:         "not checked",
	record.ErrorInvalid:           "not a valid URL",
}

// Answer puts a record's status and error in a few words, as in "404 Not Found".
func Answer(status int, fault string) string {
	switch {
	case fault == record.ErrorThrottled && status/100 == 5: // the status says more
	case errorWords[fault] != "":
		return errorWords[fault]
	case fault != "":
		return fault
	}
	return strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
}

var skipWords = map[string]string{
	record.SkipOtherHost: "on another host of the domain; --subdomains takes those in",
	record.SkipNofollow:  "marked nofollow; --follow-nofollow takes those in",
	record.SkipExcluded:  "left out by --include or --exclude",
	record.SkipDepth:     "beyond --max-depth",
	record.SkipTrap:      "shaped like a crawler trap",
	record.SkipFragment:  "a #/ route, which only a browser tells from its page; --render takes those in",
	record.SkipData:      "JSON or oEmbed data; --assets checks those",
	record.SkipAction:    "it looks like an action, such as signing out or deleting; --follow-actions requests those",
	record.SkipInvalid:   "not a valid URL",
}

// Skipped explains a link's skip field.
func Skipped(skip string) string {
	if words, known := skipWords[skip]; known {
		return words
	}
	return skip
}
