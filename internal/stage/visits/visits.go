// Package visits owns access logs: their formats, and the record for each request in them.
package visits

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// A Visit is one request in a log.
type Visit struct {
	Origin string // as in https://example.com; "" if neither the log nor the user names it
	Target string // the path and query
	At     time.Time
	Method string
	Status int
	Bytes  int
	From   string
	Agent  string
	// Address is personal data, which no report may keep.
	Address string
	MS      int // -1 if it is not logged
	Robot   string

	host, scheme string // as far as the log has them
}

// Append adds the visit's record, and a newline.
func (v *Visit) Append(b []byte) []byte {
	text := func(name, value string) {
		if value != "" {
			b = record.AppendString(append(b, name...), value)
		}
	}
	number := func(name string, value int) { b = strconv.AppendInt(append(b, name...), int64(value), 10) }
	text(`{"url":`, v.Origin+v.Target)
	b = append(v.At.AppendFormat(append(b, `,"at":"`...), time.RFC3339), '"')
	text(`,"method":`, v.Method)
	number(`,"status":`, v.Status)
	number(`,"bytes":`, v.Bytes)
	text(`,"from":`, v.From)
	text(`,"agent":`, v.Agent)
	text(`,"address":`, v.Address)
	if v.MS >= 0 {
		number(`,"ms":`, v.MS)
	}
	text(`,"robot":`, v.Robot)
	return append(b, "}\n"...)
}

// Refused reports whether the server turned the request away for its load.
func (v *Visit) Refused() bool {
	return v.Status == http.StatusTooManyRequests || v.Status == http.StatusServiceUnavailable
}

// setRequest takes a line such as "GET / HTTP/1.1".
func (v *Visit) setRequest(line string) {
	v.Method, v.Target, _ = strings.Cut(line, " ")
	if end := strings.LastIndex(v.Target, " HTTP/"); end >= 0 {
		v.Target = v.Target[:end]
	}
	// Scanners name other hosts in this way, to find open proxies. The answer came from the site that logged it.
	if strings.HasPrefix(v.Target, "http://") || strings.HasPrefix(v.Target, "https://") {
		v.Target = "/" + strings.TrimPrefix(weburl.Target(v.Target), "/")
	}
}

// isRequest is false of what scanners leave: a TLS handshake, an empty line, CONNECT.
func (v *Visit) isRequest() bool {
	isWord := v.Method != "" && strings.Trim(v.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") == ""
	return isWord && strings.HasPrefix(v.Target, "/")
}

// origins gives each visit its Origin: the first of sites with the name of its host, or else the log's own.
type origins struct {
	sites []string
	known map[[2]string]string // by scheme and host
}

func (o *origins) of(v *Visit) string {
	key := [2]string{v.scheme, v.host}
	origin, known := o.known[key]
	if !known {
		if o.known == nil || len(o.known) == mostRemembered {
			o.known = map[[2]string]string{}
		}
		origin = o.find(v.scheme, v.host)
		o.known[[2]string{strings.Clone(v.scheme), strings.Clone(v.host)}] = origin
	}
	return origin
}

func (o *origins) find(scheme, host string) string {
	if scheme != "http" && scheme != "https" {
		scheme = "https"
		if _, port, _ := strings.Cut(host[strings.LastIndexByte(host, ']')+1:], ":"); port != "" && !strings.HasSuffix(port, "443") {
			scheme = "http"
		}
	}
	logged, err := weburl.Parse(scheme + "://" + host + "/")
	isNamed := err == nil && host != "" && !strings.HasPrefix(host, "_") // nginx's name for any host
	for _, site := range o.sites {
		if !isNamed || bareName(site) == bareName(logged) {
			return weburl.Origin(site)
		}
	}
	if !isNamed {
		return ""
	}
	return weburl.Origin(logged)
}

// bareName leaves out the port too, since the server that logs may stand behind a proxy.
func bareName(url string) string { return strings.TrimPrefix(weburl.Hostname(url), "www.") }
