package visits

import (
	"encoding/json"
	"net"
	"net/url"
	"strconv"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// fields are the values of a JSON or W3C line under their names in lower case. A nested name has dots.
type fields map[string]string

// The names that logs have for each value, the best first: our own, then those of Caddy, nginx and the W3C.
var (
	timeNames    = []string{"at", "ts", "time_iso8601", "time_local", "@timestamp", "timestamp", "time", "msec"}
	methodNames  = []string{"method", "request.method", "request_method", "cs-method"}
	targetNames  = []string{"url", "request.uri", "request_uri", "uri", "path", "cs-uri-stem", "cs-uri"}
	queryNames   = []string{"args", "query_string", "cs-uri-query"}
	statusNames  = []string{"status", "sc-status"}
	bytesNames   = []string{"bytes", "size", "body_bytes_sent", "bytes_sent", "sc-bytes"}
	fromNames    = []string{"from", "request.headers.referer", "http_referer", "http_referrer", "referer", "referrer", "cs(referer)"}
	agentNames   = []string{"agent", "request.headers.user-agent", "http_user_agent", "user_agent", "useragent", "ua", "cs(user-agent)"}
	addressNames = []string{"address", "request.client_ip", "request.remote_ip", "request.remote_addr", "remote_addr", "remote_ip", "client_ip", "ip", "c-ip"}
	hostNames    = []string{"request.host", "http_host", "host", "vhost", "server_name", "x-host-header", "cs-host", "cs(host)"}
	schemeNames  = []string{"scheme", "cs-protocol"}
	secondsNames = []string{"duration", "request_time"}
)

func (f *fields) reset() {
	if *f == nil {
		*f = fields{}
	}
	clear(*f)
}

func (f *fields) setJSON(line string) bool {
	var object map[string]any
	if json.Unmarshal([]byte(line), &object) != nil {
		return false
	}
	f.reset()
	f.add("", object)
	if (*f)["request.host"] != "" { // Caddy tells the scheme by what it logs of TLS
		(*f)["scheme"] = "https"
		if (*f)["request.tls.version"] == "" {
			(*f)["scheme"] = "http"
		}
	}
	return true
}

func (f fields) add(name string, value any) {
	switch value := value.(type) {
	case string:
		f[name] = value
	case float64:
		f[name] = strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		if len(value) > 0 {
			f.add(name, value[0])
		}
	case map[string]any:
		for key, inner := range value {
			f.add(strings.TrimPrefix(name+"."+strings.ToLower(key), "."), inner)
		}
	}
}

// setW3C reads a line of CloudFront, which has tabs and escapes with "%", or of IIS, which has spaces and writes "+" for one.
func (f *fields) setW3C(columns []string, line string) bool {
	values, isIIS := strings.Split(line, "\t"), !strings.Contains(line, "\t")
	if isIIS {
		values = strings.Fields(line)
	}
	if len(values) < len(columns) {
		return false
	}
	f.reset()
	all := *f
	for i, name := range columns {
		all[name] = values[i]
	}
	all["time"] = all["date"] + " " + all["time"]
	if isIIS {
		all["cs(user-agent)"], all["ms"] = strings.ReplaceAll(all["cs(user-agent)"], "+", " "), all["time-taken"]
		if all["s-port"] == "80" {
			all["scheme"] = "http"
		}
		return true
	}
	all["duration"] = all["time-taken"]
	for _, name := range []string{"cs-uri-stem", "cs-uri-query", "cs(referer)"} {
		all[name] = strings.ReplaceAll(all[name], "%25", "%") // it escapes the request's own escapes
	}
	if agent, err := url.PathUnescape(strings.ReplaceAll(all["cs(user-agent)"], "%25", "%")); err == nil {
		all["cs(user-agent)"] = agent
	}
	return true
}

func (f fields) first(names []string) string {
	for _, name := range names {
		if value := given(f[name]); value != "" {
			return value
		}
	}
	return ""
}

// fill reports whether the fields are those of an access log.
func (f fields) fill(v *Visit, c *clock) (ok bool) {
	v.host, v.scheme = f.first(hostNames), f.first(schemeNames)
	if line := f["request"]; line != "" {
		v.setRequest(line)
	} else {
		v.Method, v.Target = f.first(methodNames), f.first(targetNames)
	}
	if scheme, _, isWhole := strings.Cut(v.Target, "://"); isWhole && !strings.Contains(scheme, "/") {
		v.scheme, v.host, v.Target = scheme, weburl.Host(v.Target), weburl.Target(v.Target)
	}
	if query := f.first(queryNames); query != "" && !strings.Contains(v.Target, "?") {
		v.Target += "?" + query
	}
	v.Status, v.Bytes = whole(f.first(statusNames)), whole(f.first(bytesNames))
	v.From, v.Agent, v.Address = f.first(fromNames), f.first(agentNames), f.first(addressNames)
	if address, _, err := net.SplitHostPort(v.Address); err == nil {
		v.Address = address
	}
	if ms := given(f["ms"]); ms != "" {
		v.MS = whole(ms)
	} else {
		v.MS = milliseconds(f.first(secondsNames))
	}
	v.At, ok = c.read(f.first(timeNames))
	_, hasRequest := f["request"]
	return ok && f.first(statusNames) != "" && (hasRequest || v.Method != "")
}
