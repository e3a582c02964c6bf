package web

import (
	"net/http"
	"slices"
)

// ScriptCookies is Cookies without those that are HttpOnly: what a page's scripts may read.
func (c *Client) ScriptCookies(url string) ([]*http.Cookie, error) {
	x, err := c.begin(Request{URL: url})
	if err != nil {
		return nil, err
	}
	defer x.end()
	j := x.jar()
	all, err := j.cookies(x.target)
	hidden := j.httpOnly()
	return slices.DeleteFunc(all, func(c *http.Cookie) bool { return hidden[c.Name] }), err
}

// httpOnly goes by name, because the standard jar does not tell a cookie's attributes.
func (j *jar) httpOnly() map[string]bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	names := map[string]bool{}
	for _, c := range j.file.cookies {
		names[c.Name] = names[c.Name] || c.HttpOnly
	}
	for _, saved := range j.saved.Cookies {
		if c, err := http.ParseSetCookie(saved.Line); err == nil && c.HttpOnly {
			names[c.Name] = true
		}
	}
	return names
}
