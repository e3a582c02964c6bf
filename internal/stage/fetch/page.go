package fetch

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// maxMeasured is how far an image is read whose size the server does not say.
const maxMeasured = 1 << 20

// A page is a record, and its body as it came.
type page struct {
	record.Record
	body      *body
	label     string // the charset of its Content-Type
	newCookie bool
	empty     bool // its body was read, and is blank

	answer   health.Answer
	failure  *web.Error // nil if the status says it all
	local    bool       // it came from a folder or an archive
	attempts int        // in this run
}

func (p *page) mayPass() bool {
	return !p.local && health.MayPass(p.Status, p.Error) && (p.failure == nil || !p.failure.Final)
}

// text returns the whole body, or nil if that is not in memory.
func (p *page) text() []byte {
	if p.body == nil || p.body.spilled > 0 || p.Truncated {
		return nil
	}
	return p.body.buf
}

// An ask is how to request a URL.
type ask struct {
	checkOnly bool // its body is not wanted
	header    http.Header
	visit     *cookies.Visit
	later     bool // a failure is not retried now
	tried     int
	started   func() // if set, called when an attempt starts
}

// request always returns a page, which is to be dropped. With an error it is no record.
func (r *run) request(ctx context.Context, entry record.Record, how ask) (*page, error) {
	entry.SignedIn = r.client.HasCredentials()
	p, began, attempts := &page{Record: entry}, time.Now(), 0
	req := web.Request{URL: entry.URL, From: entry.From, Later: how.later, Tried: how.tried, Judges: true, Header: how.header, Cookies: how.visit, OnStart: func() {
		began, attempts = time.Now(), attempts+1
		if how.started != nil {
			how.started()
		}
	}}
	// The start page is read even for a check, so that a maintenance page is known as one from the first level on.
	compare := entry.From == "" && r.limits.State != ""
	var keep bool
	resp, err := r.client.Read(ctx, req, func(resp *web.Response) (err error) {
		r.bodies.release(p.body)
		*p = page{Record: entry, newCookie: resp.NewCookie}
		p.describe(resp)
		if set := resp.Header["Set-Cookie"]; len(set) > 0 && p.OK() && p.HTML() && !how.checkOnly && r.lendsCookies(&entry) {
			p.keepHeader("Set-Cookie", strings.Join(set, "\n"))
		}
		audited := r.Audit && !r.NoBody && p.OK()
		keep = !how.checkOnly || audited && p.Type == "text/css"
		switch {
		case p.Location != "" || p.Status == http.StatusNotModified:
		case audited && resp.Length < 0 && strings.HasPrefix(p.Type, "image/"):
			n, _ := io.Copy(io.Discard, io.LimitReader(resp.Body, maxMeasured)) // the client knows of a failure
			p.Bytes = int(n)
		case r.HostTime > 0 && !keep && p.OK() && p.HTML():
			p.readStart(resp)
		case entry.Kind == record.KindAsset && p.OK() && p.HTML() && !r.NoBody && !keep:
			p.correctType(resp.ReadStart(512, r.limits.Timeout))
		case keep || compare && p.HTML() && resp.Length <= health.MaxCompared:
			err = r.readBody(p, resp)
		}
		p.MS = max(1, int(time.Since(resp.Started).Milliseconds()))
		return err
	})
	if resp == nil { // what an earlier attempt gave does not count
		r.bodies.release(p.body)
		*p = page{Record: entry}
	}
	p.At, p.attempts = began.UTC().Format(time.RFC3339), attempts
	if final, ok := isFinal(err); ok {
		p.Error, p.Detail, p.failure, err = final.Word, final.Detail, final, nil
	}
	if p.Error == record.ErrorInvalid {
		p.URL = weburl.Redact(p.URL)
	}
	p.local = attempts > 0 && r.client.Local(p.URL)
	r.classify(p, keep)
	p.answer.Started, p.answer.Arrived = began, time.Now()
	return p, err
}

// correctType takes an image or a script that is only labelled as HTML for what it is, as a browser does.
func (p *page) correctType(start []byte) {
	text := bytes.TrimLeft(start, "\uFEFF \t\r\n")
	if len(text) > 0 && text[0] != '<' {
		p.Type, _ = contentType([]string{http.DetectContentType(start)})
	}
}

// lendsCookies reports whether render could share the state, and would not find a page's own cookies there.
func (r *run) lendsCookies(entry *record.Record) bool {
	return r.limits.State != "" && !r.limits.Cookies.Off && entry.From != "" && !r.client.SignsIn(entry.URL)
}

// classify finds what a page says of its host, and drops a body that does not belong in its record.
func (r *run) classify(p *page, keep bool) {
	text := p.text()
	if text == nil && keep && p.Status == http.StatusOK && p.Type == "" && p.Bytes == 0 && p.Error == "" {
		text = []byte{} // an empty answer has no type
	}
	p.empty = text != nil && len(bytes.TrimSpace(text)) == 0
	if detail := health.Challenge(nil, text); detail != "" && p.HTML() {
		p.Error, p.Detail = record.ErrorChallenge, detail
	}
	// Files are often served while the application is down.
	file := p.OK() && p.Error == "" && (p.Kind == record.KindAsset || p.Type != "" && !isText(p.Type))
	p.answer = health.Classify(p.URL, p.Status, p.Location, p.Error, text)
	if file || p.local || p.attempts == 0 {
		p.answer.Class = health.Neutral
	}
	if !keep || p.Error == record.ErrorChallenge {
		r.drop([]*page{p})
	}
}

func (r *run) readBody(p *page, resp *web.Response) (err error) {
	var text io.Reader = resp.Body
	if xml := p.Type == "application/xml" || p.Type == "text/xml"; xml || p.Type == "" {
		sniffed := bufio.NewReader(text)
		head, _ := sniffed.Peek(sniffed.Size()) // the client knows of a failure
		text = sniffed
		switch {
		case xml && isXHTML(head):
			p.Type = "application/xhtml+xml"
		case !xml && len(head) > 0:
			p.Type, _ = contentType([]string{http.DetectContentType(head)})
		}
	}
	if !isText(p.Type) {
		return nil
	}
	var more bool
	p.body, more, err = r.bodies.read(text, resp.Length)
	p.Bytes, p.Truncated = p.body.size(), more || err != nil
	if more {
		p.Detail = fmt.Sprintf("only the first %d bytes of the body are kept; --max-body allows more", p.Bytes)
	}
	return err
}
