package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

// domLimit is how long a page whose time is up has to hand over its DOM.
const domLimit = 2 * time.Second

var errTimeUp = errors.New("--render-timeout has passed")

// noRecord marks a failure of the client that is no fact about the page: pending, or the machine's.
type noRecord struct{ error }

func (n noRecord) Unwrap() error { return n.error }

// A visit is the rendering of one page in a tab.
type visit struct {
	tab     *tab
	page    record.Record // as fetched
	opts    Options
	traffic *traffic
	clock   *clock
	cookies pageCookies

	ctx     context.Context // its cause says why the page can go no further
	end     context.CancelCauseFunc
	served  atomic.Bool // the browser has been handed the document
	running atomic.Bool // and it has taken the last page's place
}

// A snapshot is the answer of finish in watcher.js.
type snapshot struct {
	Parsed   bool
	Location string
	HTML     string
}

// render puts what the page's scripts build into its record. After an error the record is as it was.
func (t *tab) render(ctx context.Context, page *record.Record, opts Options) error {
	v := &visit{tab: t, page: *page, opts: opts, traffic: &traffic{open: map[string]*openRequest{}, asked: map[string]int{}}}
	v.ctx, v.end = context.WithCancelCause(ctx)
	defer v.end(nil)
	defer context.AfterFunc(t.gone, func() { v.end(context.Cause(t.gone)) })()

	timed, expire := context.WithCancelCause(v.ctx)
	defer expire(nil)
	v.clock = startClock(opts.Timeout, func() { expire(errTimeUp) })
	defer v.clock.timer.Stop()
	t.visit.Store(v)
	defer t.visit.Store(nil)

	s := &waiter{tab: t, traffic: v.traffic, waitFor: opts.WaitFor}
	err := v.open(timed)
	if err == nil {
		err = s.run(timed, opts.Click)
	}
	if err == nil || errors.Is(err, errTimeUp) && v.running.Load() {
		err = v.readDOM(timed, page, s)
	}
	if err == nil || errors.As(err, new(noRecord)) || errors.As(err, new(*SelectorError)) {
		return err
	}
	// A page that has not begun to run may have failed because of the one before.
	return pageError{err, t.pages > 0 && !v.running.Load()}
}

// open shows the page in a tab without stored data, so that the order of pages changes no result.
func (v *visit) open(ctx context.Context) error {
	if v.tab.pages > 0 {
		if err := v.tab.clearStorage(ctx, weburl.Origin(v.page.URL)); err != nil {
			return err
		}
	}
	if err := v.shareCookies(ctx); err != nil {
		return err
	}
	var reply struct{ ErrorText string }
	if err := v.tab.send(ctx, "Page.navigate", params{"url": v.page.URL}, &reply); err != nil {
		return err
	}
	if reply.ErrorText != "" {
		return fmt.Errorf("the browser would not show the page: %s", reply.ErrorText)
	}
	return nil
}

// readDOM reads the DOM into the record, in the time that is left or else in a last look.
func (v *visit) readDOM(timed context.Context, page *record.Record, s *waiter) error {
	late := timed.Err() != nil
	ctx, cancel := context.WithCancelCause(v.ctx)
	defer cancel(nil)
	defer context.AfterFunc(timed, func() {
		time.Sleep(domLimit)
		cancel(fmt.Errorf("its scripts were still running after %v", v.opts.Timeout))
	})()

	maxBody := v.tab.loader.client.Options().MaxBody
	blocked, first := v.traffic.missed(late)
	var dom snapshot
	if err := v.tab.ask(ctx, "finish", maxBody, &dom); err != nil {
		return err
	}
	if err := context.Cause(v.ctx); err != nil {
		return err
	}
	if !dom.Parsed { // the fetched body has more than the part that the browser got through
		return errors.New(joinNotes(fmt.Sprintf("the document had not loaded after %v", v.opts.Timeout), first))
	}
	dom.fill(page, v.tab.loader.client)
	compareRaw(page, &v.page)
	page.Blocked, page.Detail = blocked, joinNotes(page.Detail, first)
	switch {
	case late && s.waitFor != "":
		page.Error, page.Detail = record.ErrorRender, joinNotes(fmt.Sprintf("nothing matched --wait-for in %v", v.opts.Timeout), page.Detail)
	case late:
		page.Detail = joinNotes(page.Detail, fmt.Sprintf("still changing after %v", v.opts.Timeout))
	case s.cutShort != "":
		page.Detail = joinNotes(page.Detail, "still growing after "+s.cutShort)
	}
	return nil
}

func (dom snapshot) fill(page *record.Record, client *web.Client) {
	if maxBody := client.Options().MaxBody; int64(len(dom.HTML)) > maxBody {
		dom.HTML, page.Truncated = strings.ToValidUTF8(dom.HTML[:maxBody], ""), true
	}
	// The server did answer 2xx, and the page may have links of its own, so the status stays.
	if to, err := weburl.ParsePage(dom.Location); err == nil && client.Public(to) != page.URL {
		page.Location = client.Public(to)
	}
	page.Body, page.Rendered = []byte(dom.HTML), true
}

func joinNotes(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}
