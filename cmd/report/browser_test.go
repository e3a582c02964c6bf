package main

import (
	"bytes"
	"context"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/stage/render"
)

// browse opens a report, which must load nothing and log nothing until the test ends.
func browse(t *testing.T, path string, options playwright.BrowserNewPageOptions) playwright.Page {
	t.Helper()
	if err := render.Installed(); err != nil {
		testbin.Lack(t, "a browser: %v", err)
	}
	browser, err := render.Start(context.WithoutCancel(t.Context()), "")
	succeeds(t, err)
	t.Cleanup(func() { browser.Close() })
	page, err := browser.Chromium.NewPage(options)
	succeeds(t, err)
	page.SetDefaultTimeout(120_000)
	address, events := (&url.URL{Scheme: "file", Path: path}).String(), watch(page)
	_, err = page.Goto(address)
	succeeds(t, err)
	t.Cleanup(func() {
		if got := events(); len(got) != 1 || got[0] != "request "+address {
			t.Errorf("want only the request for the file, got %.500q", got)
		}
	})
	return page
}

func succeeds(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func shownText(t *testing.T, page playwright.Page, selector string) string {
	t.Helper()
	text, err := page.Locator(selector).First().InnerText()
	succeeds(t, err)
	return text
}

// faintText lists the texts whose contrast is under WCAG's level AA for small type.
const faintText = `() => {
	const luminance = colour => {
		const [r, g, b] = colour.match(/[\d.]+/g).map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const ground = e => getComputedStyle(e).backgroundColor == "rgba(0, 0, 0, 0)" ? ground(e.parentElement) : getComputedStyle(e).backgroundColor;
	return [...document.querySelectorAll("body *:not(script, title)")].filter(e => {
		if (![...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim())) return false;
		const style = getComputedStyle(e), ratio = luminance(e instanceof SVGElement ? style.fill : style.color) / luminance(ground(e));
		return !(Math.max(ratio, 1 / ratio) >= 4.5);
	}).map(e => e.outerHTML).slice(0, 3).join("\n");
}`

// openInBrowser opens a report, wide and light and then narrow and dark, and returns the
// text that it shows. The report must fit the window and the paper, and be easy to read.
func openInBrowser(t *testing.T, path string) string {
	t.Helper()
	page := browse(t, path, playwright.BrowserNewPageOptions{})
	for width, scheme := range map[int]*playwright.ColorScheme{1280: playwright.ColorSchemeLight, 360: playwright.ColorSchemeDark} {
		succeeds(t, page.SetViewportSize(width, 800))
		succeeds(t, page.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: scheme}))
		fits, err := page.Evaluate(`document.querySelectorAll("details").forEach(d => d.open = true),
			[...document.querySelectorAll("html, .scroll:not(:has(.map))")].every(e => e.scrollWidth <= e.clientWidth) && [...document.scripts].every(s => s.text.startsWith("// Adds a filter"))`)
		if fits != true {
			t.Errorf("at %d pixels the report is too wide, or has a script that is not its own (%v)", width, err)
		}
		if faint, err := page.Evaluate(faintText); faint != "" {
			t.Errorf("in %s colours the contrast is too low (%v): %.600s", *scheme, err, faint)
		}
	}
	text := shownText(t, page, "body")
	const paperWidth = 718 // A4, less its margins
	succeeds(t, page.SetViewportSize(paperWidth, 800))
	succeeds(t, page.EmulateMedia(playwright.PageEmulateMediaOptions{Media: playwright.MediaPrint}))
	fits, err := page.Evaluate(`[...document.querySelectorAll("html, .scroll")].every(e => e.scrollWidth <= e.clientWidth)`)
	if fits != true {
		t.Errorf("on paper a table or the map is cut off (%v)", err)
	}
	return text
}

// printed returns the text of a report's PDF, with single spaces.
func printed(t *testing.T, page playwright.Page) string {
	t.Helper()
	testbin.Need(t, "pdftotext")
	pdf, err := page.PDF(playwright.PagePdfOptions{Format: new("A4")})
	succeeds(t, err)
	cmd := exec.CommandContext(t.Context(), "pdftotext", "-raw", "-", "-")
	cmd.Stdin = bytes.NewReader(pdf)
	text, err := cmd.Output()
	succeeds(t, err)
	return strings.Join(strings.Fields(string(text)), " ")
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
