package main

import (
	"net/url"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/render"
	"pipecrawl/internal/testbin"
)

// openInBrowser opens a report, wide and narrow, and returns the text that it
// shows. The report must load nothing, log nothing, and fit the window's width.
func openInBrowser(t *testing.T, path string) string {
	t.Helper()
	if err := render.Installed(); err != nil {
		testbin.Lack(t, "a browser: %v", err)
	}
	browser, err := render.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	page, err := browser.Chromium.NewPage()
	if err != nil {
		t.Fatal(err)
	}
	page.SetDefaultTimeout(120_000)
	address, events := (&url.URL{Scheme: "file", Path: path}).String(), watch(page)
	if _, err := page.Goto(address); err != nil {
		t.Fatal(err)
	}
	for _, width := range []int{1280, 360} {
		if err := page.SetViewportSize(width, 800); err != nil {
			t.Fatal(err)
		}
		fits, err := page.Evaluate(`document.querySelectorAll("details").forEach(d => d.open = true),
			document.documentElement.scrollWidth <= innerWidth && document.scripts.length == 0`)
		if fits != true {
			t.Errorf("at %d pixels the report is too wide, or has a script (%v)", width, err)
		}
	}
	text, err := page.Locator("body").InnerText()
	if got := events(); err != nil || len(got) != 1 || got[0] != "request "+address {
		t.Errorf("want only the request for the file, got %q (%v)", got, err)
	}
	return text
}

// watch returns a function that gives a page's requests, messages and errors so far.
func watch(page playwright.Page) func() []string {
	var mu sync.Mutex
	var events []string
	note := func(event string) {
		mu.Lock()
		defer mu.Unlock()
		events = append(events, event)
	}
	page.OnRequest(func(r playwright.Request) { note("request " + r.URL()) })
	page.OnConsole(func(m playwright.ConsoleMessage) { note("console " + m.Text()) })
	page.OnPageError(func(err error) { note("error " + err.Error()) })
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return events
	}
}
