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
	var o Origin
	began, before := time.Unix(1000, 0), page("/", "Home")
	before.Started = began.Add(-time.Second)
	o.Succeeded(before.URL, before.Started)
	o.Checked(&Failure{Answered: true}, began)
	o.Worked(before, true)
	o.Succeeded("http://a.test/404", began.Add(time.Hour))
	req := Request{Patience: 24 * time.Hour}
	if !o.State(req, began.Add(23*time.Hour)).MayPend || o.State(req, began.Add(25*time.Hour)).MayPend {
		t.Errorf("the patience does not count from the outage's start: down since %v", o.DownSince)
	}
}
