package render

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// startLimit bounds the start of a browser or a tab. It does not count towards --render-timeout.
const startLimit = 90 * time.Second

// A Browser is a headless Chromium that cannot reach the network, loopback
// included: its pages get only what is handed to them. It does not outlive this process.
type Browser struct {
	Chromium playwright.Browser

	gone    context.Context // ends when Chromium or its driver does
	close   func()
	scratch string // a directory that lasts as long
}

// Start runs the browser at path, or with "" the one that it finds.
func Start(ctx context.Context, path string) (*Browser, error) {
	p, err := FindPrograms(path)
	if err != nil {
		return nil, err
	}
	files, err := newScratch()
	if err != nil {
		return nil, err
	}
	gone, end := context.WithCancel(context.Background())
	b := &Browser{gone: gone, scratch: files.dir, close: sync.OnceFunc(func() { end(); files.close() })}

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if err = files.layOut(p); err == nil {
		b.Chromium, err = within(ctx, func() (playwright.Browser, error) { return b.launch(files.dir, p.Browser) })
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("%s did not start: %s", p.Browser, explainStart(err))
	}
	return b, nil
}

// Close kills the browser and its driver, and removes their files.
func (b *Browser) Close() { b.close() }

func (b *Browser) dead() bool { return b.gone.Err() != nil }

func (b *Browser) launch(dir, path string) (playwright.Browser, error) {
	proxy, err := denyAll(b.gone)
	if err != nil {
		return nil, err
	}
	pw, err := b.runDriver(dir)
	if err != nil {
		return nil, err
	}
	chromium, err := pw.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath:    &path,
		ChromiumSandbox:   new(os.Geteuid() != 0), // as root Chromium refuses to start with it
		Args:              switches(proxy),
		IgnoreDefaultArgs: []string{"--disable-popup-blocking", "--disable-ipc-flooding-protection"},
	})
	if err != nil {
		return nil, err
	}
	chromium.OnDisconnected(func(playwright.Browser) { go b.Close() })
	return chromium, nil
}

// runDriver starts node. The end of its standard error is the only sign of its death.
func (b *Browser) runDriver(dir string) (*playwright.Playwright, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = w.Close() }()
	go func() {
		_, _ = io.Copy(io.Discard, r)
		_ = r.Close()
		b.Close()
	}()
	return playwright.Run(libraryOptions(dir, w))
}

// denyAll listens as a proxy that closes every connection. It takes the requests
// that a tab's interception cannot see: WebSockets, shared workers, Chromium's own.
func denyAll(until context.Context) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(until, func() { _ = listener.Close() })
	go func() {
		for until.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				_ = conn.Close()
			} else {
				time.Sleep(10 * time.Millisecond) // out of descriptors, or closed
			}
		}
	}()
	return listener.Addr().String(), nil
}

func switches(proxy string) []string {
	return []string{
		// All traffic goes to the proxy.
		"--proxy-server=http://" + proxy,
		"--proxy-bypass-list=<-loopback>",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", // the headless shell's name for it

		// Nothing is displayed.
		"--blink-settings=imagesEnabled=false",
		"--disable-gpu",
		"--enable-features=NetworkServiceInProcess2", // it has no network to serve, and a process less starts sooner
		"--js-flags=--max-old-space-size=512",
		"--disable-features=" + strings.Join(unwantedFeatures, ","),
	}
}

// unwantedFeatures takes the place of Playwright's list: Chromium reads only the last.
var unwantedFeatures = []string{
	// They make requests of their own, or change the page's.
	"HttpsUpgrades", "MediaRouter", "DialMediaRouteProvider", "Translate", "OptimizationHints",
	"NetworkTimeServiceQuerying", "AutofillServerCommunication", "Prerender2", "WebRtcHideLocalIpsWithMdns",
	// They cost a process for each tab, or a new frame for each page.
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI",
	"SpareRendererForSitePerProcess", "RenderDocument", "AimEnabled", "LensOverlay", "GlobalMediaControls",
	// A page would look idle while its script is compiled on another thread.
	"ScriptStreaming",
	// Playwright relies on their absence.
	"AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding",
}

// explainStart finds the line that matters in Playwright's long message about a failed launch.
func explainStart(err error) string {
	text := err.Error()
	if strings.Contains(text, "sandboxing failed") || strings.Contains(text, "No usable sandbox") {
		return "it has no usable sandbox; install the chromium-sandbox package, or allow user namespaces"
	}
	if _, complaint, found := strings.Cut(text, "][err] "); found {
		text = complaint
	}
	return firstLine(text) + "; name another with --browser"
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.200s", line)
}

// within stops waiting for a call into the browser when ctx ends. Playwright's calls
// take no context; the one left behind returns when its tab or browser is closed.
func within[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			// The library asserts the types of replies, even those of a dying driver.
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("%v", cause)}
			}
		}()
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
