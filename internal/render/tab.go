package render

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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

type params = map[string]any

// An event holds what we read of the DevTools protocol's events about requests.
type event struct {
	RequestID    string
	NetworkID    string // in Fetch's events, what Network's call RequestID
	FrameID      string
	ResourceType string // in Fetch's events
	Type         string // the same in Network's
	URL          string
	Request      struct {
		URL, Method     string
		Headers         map[string]string
		PostDataEntries []struct{ Bytes []byte }
	}
}

// dispatch runs on the goroutine that reads from the driver, so it must not wait.
func (t *tab) dispatch(message params) {
	var handle func(*visit, event)
	switch message["method"] {
	case "Fetch.requestPaused":
		handle = (*visit).intercept
	case "Network.requestWillBeSent":
		handle = (*visit).began
	case "Network.responseReceived":
		if fields, _ := message["params"].(params); fields["type"] != "Document" {
			return
		}
		handle = (*visit).arrived
	case "Network.loadingFinished", "Network.loadingFailed":
		handle = (*visit).ended
	case "Network.webSocketCreated":
		handle = (*visit).openedSocket
	default:
		return
	}
	var e event
	if convert(message["params"], &e) != nil {
		return
	}
	if v := t.visit.Load(); v != nil {
		handle(v, e)
	} else if e.ResourceType != "" { // paused, and of a page that is done
		go t.refuse(e.RequestID)
	}
}

// fulfil and refuse fail only if the page has given the request up, or is gone.
func (t *tab) fulfil(id string, a answer) {
	headers := []params{}
	for name, values := range a.Header {
		for _, value := range values {
			headers = append(headers, params{"name": name, "value": value})
		}
	}
	err := t.send(t.gone, "Fetch.fulfillRequest", params{
		"requestId": id, "responseCode": a.Status, "responsePhrase": "OK", // it knows no phrase for some codes
		"responseHeaders": headers, "body": base64.StdEncoding.EncodeToString(a.Body),
	}, nil)
	if err != nil {
		t.refuse(id)
	}
}

func (t *tab) refuse(id string) {
	_ = t.send(t.gone, "Fetch.failRequest", params{"requestId": id, "errorReason": "Failed"}, nil)
}

// send makes one call of the DevTools protocol, and puts its result in reply unless that is nil.
func (t *tab) send(ctx context.Context, method string, args params, reply any) error {
	result, err := within(ctx, func() (any, error) { return t.session.Send(method, args) })
	if err != nil || reply == nil {
		return err
	}
	return convert(result, reply)
}

// ask calls a function of watcher.js. It leaves value as it is while there is no page to answer.
func (t *tab) ask(ctx context.Context, function string, argument, value any) error {
	text, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	reply.Result.Value = value
	err = t.send(ctx, "Runtime.evaluate", params{
		"expression":   fmt.Sprintf("window.__pipecrawl?.%s(%s)", function, text),
		"awaitPromise": true, "returnByValue": true,
	}, &reply)
	switch {
	case err != nil && replaced(err):
		return nil
	case err == nil && reply.ExceptionDetails != nil:
		return fmt.Errorf("the page could not be read: %s", reply.ExceptionDetails.Exception.Description)
	}
	return err
}

// replaced tells whether a call failed because one document replaced another.
func replaced(err error) bool {
	text := err.Error()
	return strings.Contains(text, "context was destroyed") || strings.Contains(text, "target navigated")
}

// convert turns the maps that playwright-go gives into a struct.
func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
