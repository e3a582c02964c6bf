package health

import (
	"testing"
	"time"
)

// How these rules work out against whole sites is tested in packages web and fetch.

func page(url, body string) Answer { return Classify("http://a.test"+url, 200, "", "", []byte(body)) }

func TestWhichPagesAreAlike(t *testing.T) {
	for _, c := range []struct {
		a, b  Answer
		alike bool
	}{
		{page("/p/1", "Soon <a href=/p/1>1</a>"), page("/p/2", "Soon <a href=/p/1>1</a>"), true},
		{page("/a", "Soon. Ray ID 8f3a, 12:01"), page("/b", "Soon. Ray ID c0ffee9, 12:02"), true},
		{page("/p/1", "Page 1"), page("/p/2", "Page 2"), false},
		{page("/a", "Apples"), page("/b", "Pears"), false},
	} {
		if c.a.Like(c.b) != c.alike {
			t.Errorf("%s and %s: want %v", c.a.URL, c.b.URL, c.alike)
		}
	}
}

func TestAPageFromBeforeAnOutageDoesNotEndIt(t *testing.T) {
	var h Host
	began, before, l := time.Unix(1000, 0), page("/", "Home"), Limits{Patience: 24 * time.Hour, Excluded: func(string) bool { return false }}
	before.Started = began.Add(-time.Second)
	h.Succeeded(before.URL)
	h.Keep(before)
	h.Doubt(Answer{})
	for after, want := range []Action{Pend, Pend, GiveUp} {
		now := began.Add(time.Duration(after) * 13 * time.Hour)
		if step := h.Next(l, now); step.Action != Control {
			t.Fatalf("run %d begins with %+v", after, step)
		}
		h.Controlled(Classify(before.URL, 404, "", "", nil), nil, l, now)
		h.Served(before)
		if step := h.Next(l, now); step.Action != want {
			t.Errorf("run %d ends with %+v", after, step)
		}
	}
}

func TestSignInPagesAreKnownByWholeWords(t *testing.T) {
	for to, want := range map[string]bool{
		"/login": true, "/wp-login.php": true, "/users/sign_in": true, "/Account/LogOn": true, "/sso/start": true,
		"/designing/": false, "/catalog-index": false, "/blog-index": false, "/lessons": false, "/authors/": false,
	} {
		if got := Classify("http://a.test/x", 301, "http://a.test"+to, "", nil).SignIn; got != want {
			t.Errorf("%s: %v", to, got)
		}
	}
}

func TestChallengePages(t *testing.T) {
	const script = `<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>`
	for body, want := range map[string]bool{
		`<html><head><META NAME="robots" CONTENT="noindex,nofollow">` + script + "\n<body></body></html>": true,
		`<meta name=robots content="noindex,nofollow"><p>Thank you.</p>` + script:                         false,
		`<div id=app></div>` + script:                                               false,
		`<div id="sec-if-cpt-container" role="main">`:                               true,
		`<p>Look for sec-if-cpt-container.`:                                         false,
		`<link href="/_fs-ch-1T/assets/styles.css"><title>Client Challenge</title>`: true,
		`<script src="/_fs-ch-1T/assets/script.js"></script><title>News</title>`:    false,
		`<title>Client Challenge</title><p>Our yearly contest for clients.`:         false,
	} {
		if got := Challenge(nil, []byte(body)); (got != "") != want {
			t.Errorf("%s: %q", body, got)
		}
	}
}
