package visits

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"
)

func recordsOf(t *testing.T, log string, sites ...string) (string, *Reader) {
	t.Helper()
	var out []byte
	r := &Reader{Sites: sites, Stdin: strings.NewReader(log)}
	if err := r.Each([]string{"-"}, func(v *Visit) error { out = v.Append(out); return nil }); err != nil {
		t.Fatal(err)
	}
	return string(out), r
}

func TestEveryFormatGivesTheSameRecord(t *testing.T) {
	const (
		want = `{"url":"https://site.test/caf%C3%A9?a=1","at":"2026-03-04T05:06:07Z","method":"GET","status":404,"bytes":12,` +
			`"from":"https://other.test/","agent":"GPTBot/1.2 \"x\"","address":"2001:db8::1","ms":250,"robot":"GPTBot"}` + "\n"
		tail = ` 404 12 "https://other.test/" `
	)
	for name, log := range map[string]string{
		"nginx":  `2001:db8::1 - - [04/Mar/2026:06:06:07 +0100] "GET /caf\xC3\xA9?a=1 HTTP/2.0"` + tail + `"GPTBot/1.2 \x22x\x22" "-" rt=0.250 urt=0.100`,
		"vhost":  `www.site.test:8080 2001:db8::1 - Ann Lee [04/Mar/2026:05:06:07 +0000] "GET /caf%C3%A9?a=1 HTTP/1.1"` + tail + `"GPTBot/1.2 \"x\"" 0.250`,
		"proxy":  `2001:db8::1 - - [2026-03-04T05:06:07Z] "GET http://other.test/caf%C3%A9?a=1 HTTP/1.1"` + tail + `"GPTBot/1.2 \"x\"" 0.250`,
		"itself": want,
		"Caddy": `{"level":"info","msg":"serving"}` + "\n" + `{"ts":1772600767.9,"request":{"remote_ip":"2001:db8::1","method":"GET","host":"site.test","uri":"/caf%C3%A9?a=1",` +
			`"headers":{"Referer":["https://other.test/"],"User-Agent":["GPTBot/1.2 \"x\""]}},"duration":0.2501,"size":12,"status":404}`,
		"nginx JSON": `{"time_local":"04/Mar/2026:05:06:07 +0000","remote_addr":"2001:db8::1","request":"GET /café?a=1 HTTP/1.1","status":"404",` +
			`"body_bytes_sent":"12","request_time":"0.250","http_referrer":"https://other.test/","http_user_agent":"GPTBot/1.2 \"x\""}`,
		"IIS": "#Version: 1.0\n#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) sc-status sc-bytes time-taken\n" +
			`2026-03-04 05:06:07 GET /café a=1 2001:db8::1 GPTBot/1.2+"x" https://other.test/ 404 12 250`,
		"CloudFront": "#Fields: date time sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) cs-uri-query x-host-header time-taken\n" +
			"2026-03-04\t05:06:07\t12\t2001:db8::1\tGET\td1.cdn.test\t/caf%25C3%25A9\t404\thttps://other.test/\tGPTBot/1.2%20%22x%22\ta=1\tsite.test\t0.250",
	} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write([]byte(log)); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{log, "\uFEFF" + strings.ReplaceAll(log+"\n\n", "\n", "\r\n"), packed.String()} {
			if got, _ := recordsOf(t, saved, "https://site.test/"); got != want {
				t.Errorf("%s gives %s", name, got)
			}
		}
	}
}

func TestHosts(t *testing.T) {
	for head, want := range map[string]string{"": "/a", "a.test:80 ": "http://a.test/a", "a.test:443 ": "https://a.test/a", "a.test ": "https://a.test/a", "_ ": "/a"} {
		got, _ := recordsOf(t, head+`192.0.2.1 - - [04/Mar/2026:05:06:07 +0000] "GET /a HTTP/1.0" 200 -`)
		if !strings.HasPrefix(got, `{"url":"`+want+`"`) {
			t.Errorf("after %q: %s", head, got)
		}
	}
}

func TestWhatIsNoRequest(t *testing.T) {
	var log string
	for _, request := range []string{`\x16\x03\x01`, "-", "", "CONNECT a.test:443 HTTP/1.1", "OPTIONS * HTTP/1.0", "GET / HTTP/1.1"} {
		log += `192.0.2.1 - - [04/Mar/2026:05:06:07 +0000] "` + request + `" 400 0 "-" "-"` + "\n"
	}
	if _, r := recordsOf(t, log+strings.Repeat("x", 2*longestLine)+"\n192.0.2.1 - - [04/M"); r.Requests != 1 || r.PassedOver != 7 {
		t.Errorf("%d requests; %s", r.Requests, r.Note())
	}
	for _, other := range []string{"2026/03/04 05:06:07 [error] 1#1: open() failed\n", `{"url":"https://a.test/","status":200,"at":"2026-03-04T05:06:07Z"}`} {
		r := &Reader{Stdin: strings.NewReader(other)}
		if err := r.Each([]string{"-"}, nil); err == nil || !strings.Contains(err.Error(), "standard input is no access log") {
			t.Errorf("%s: %v", other, err)
		}
	}
}

func TestRobotNames(t *testing.T) {
	for agent, want := range map[string]string{
		"Mozilla/5.0 (Linux; Android 6.0.1) Chrome/120 Mobile Safari/537.36 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)": "Googlebot",
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; ClaudeBot/1.0)":                                                   "ClaudeBot",
		"Mozilla/5.0 (compatible; NewsSpider/2; +https://a.test/bot)":                                                                     "NewsSpider",
		"Mozilla/5.0 (compatible; Lister/2; +https://a.test/bot)":                                                                         "Lister",

		"curl/8.5.0": "curl", "python-requests/2.31": "python-requests", "": "",
		"Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120": "", "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1)": "",
		"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0": "",
	} {
		if got := robotName(agent); got != want {
			t.Errorf("%s is %q, want %q", agent, got, want)
		}
	}
}
