package render

import (
	"context"
	_ "embed"
	"errors"
	"sync/atomic"
	"time"

	"github.com/mxschmitt/playwright-go"
)

//go:embed watcher.js
var watcher string

// closeLimit is how long a browser may take to close a tab before it counts as hung.
const closeLimit = 10 * time.Second

var (
	errCrashed     = errors.New("the page crashed its tab")
	errBrowserDied = errors.New("the browser died")
)

// A tab shows one page after another, since a new tab costs more than most
// pages. It has a browser context to itself: no cookies, storage or process in common.
//
// Requests are intercepted over the DevTools session, not with Playwright's
// Route, which hides the hops of a redirect.
type tab struct {
	browser *Browser
	context playwright.BrowserContext
	session playwright.CDPSession
	frame   string // the id of its main frame
	loader  *loader
	gone    context.Context // its cause says why the tab is of no more use

	visit atomic.Pointer[visit] // nil between pages
	pages int
}

func (t *tab) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	_, err := within(ctx, func() (any, error) { return nil, t.create() })
	return err
}

func (t *tab) create() (err error) {
	t.context, err = t.browser.Chromium.NewContext(playwright.BrowserNewContextOptions{
		AcceptDownloads: new(false),
		ServiceWorkers:  playwright.ServiceWorkerPolicyBlock,
		Viewport:        &playwright.Size{Width: 1280, Height: 1024},
	})
	if err != nil {
		return err
	}
	page, err := t.context.NewPage()
	if err != nil {
		return err
	}
	var end context.CancelCauseFunc
	t.gone, end = context.WithCancelCause(t.browser.gone)
	page.OnCrash(func(playwright.Page) { end(errCrashed) })
	page.OnClose(func(playwright.Page) { end(errors.New("the page closed its tab")) })

	if t.session, err = t.context.NewCDPSession(page); err != nil {
		return err
	}
	return errors.Join(t.listen(), page.AddInitScript(playwright.Script{Content: &watcher}))
}

func (t *tab) listen() error {
	var target struct{ TargetInfo struct{ TargetID string } }
	if err := t.send(t.gone, "Target.getTargetInfo", params{}, &target); err != nil {
		return err
	}
	t.frame = target.TargetInfo.TargetID
	t.session.On("event", t.dispatch)
	return errors.Join(
		t.send(t.gone, "Network.enable", params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}, nil),
		t.send(t.gone, "Fetch.enable", params{}, nil),
	)
}

// close ends the tab and its process, or failing that the whole browser.
func (t *tab) close() {
	ctx, cancel := context.WithTimeout(t.browser.gone, closeLimit)
	defer cancel()
	_, err := within(ctx, func() (any, error) {
		if err := t.context.Close(); err != nil {
			return nil, err
		}
		// Closing succeeds in a dead browser too, and its end may not have been reported yet.
		session, err := t.browser.Chromium.NewBrowserCDPSession()
		if err != nil {
			return nil, err
		}
		return nil, session.Detach()
	})
	if err != nil {
		t.browser.Close()
	}
}

// clearStorage clears what earlier pages have stored. watcher.js clears sessionStorage.
func (t *tab) clearStorage(ctx context.Context, origin string) error {
	storage := params{"origin": origin, "storageTypes": "local_storage,indexeddb,cache_storage"}
	if err := t.send(ctx, "Storage.clearDataForOrigin", storage, nil); err != nil {
		return err
	}
	return t.send(ctx, "Network.clearBrowserCookies", params{}, nil)
}
