package render

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/web"
)

// A request is one that the browser wants to make.
type request struct {
	method, url string
	header      http.Header
	body        []byte
	static      bool // a script or a style, which other pages will want too
	elsewhere   bool // it goes to another site than the page's
	cookies     *cookies.Visit
}

// An answer is one response, whole. A redirect is an answer: the browser asks for the next hop.
type answer struct {
	Status int
	Header http.Header
	Body   []byte
}

var (
	errStream = errors.New("streams are not opened")
	errMethod = errors.New("a crawl does not change or delete")
)

// These run on the goroutine that reads from the driver, in the order of the events.

func (v *visit) began(e event) {
	if r := e.request(); v.served.Load() && strings.HasPrefix(r.url, "http") && needed(e.Type, r.header) {
		v.traffic.begin(e.RequestID, r)
	}
}

func (v *visit) arrived(event) { v.running.Store(true) }

func (v *visit) ended(e event) { v.traffic.end(e.RequestID) }

func (v *visit) openedSocket(e event) { v.traffic.block(e.URL, errStream) }

func (v *visit) intercept(e event) {
	r := e.request()
	switch {
	case e.ResourceType == "Document" && e.FrameID == v.tab.frame && !v.served.Swap(true):
		go v.tab.fulfil(e.RequestID, v.document())
	case e.ResourceType == "Document":
		// Frames and navigations are links, which the crawl requests once. This answer leaves all as it is.
		go v.tab.fulfil(e.RequestID, answer{Status: http.StatusNoContent})
	case r.header.Get("Accept") == "text/event-stream":
		v.traffic.block(r.url, errStream)
		go v.tab.refuse(e.RequestID)
	case !v.served.Load() || !needed(e.ResourceType, r.header):
		go v.tab.refuse(e.RequestID)
	default:
		f, err := v.traffic.admit(cmp.Or(e.NetworkID, e.RequestID), r)
		if r.method == http.MethodPut || r.method == http.MethodPatch || r.method == http.MethodDelete {
			err = errMethod
		}
		go v.forward(e.RequestID, r, f, err)
	}
}

func (e event) request() request {
	r := request{method: e.Request.Method, url: e.Request.URL, header: http.Header{}}
	r.static = r.method == http.MethodGet && (e.ResourceType == "Script" || e.ResourceType == "Stylesheet")
	for name, value := range e.Request.Headers {
		r.header.Set(name, value)
	}
	for _, entry := range e.Request.PostDataEntries {
		r.body = append(r.body, entry.Bytes...)
	}
	return r
}

// needed tells what can shape the DOM from images, fonts, media, beacons and prefetches.
func needed(resourceType string, header http.Header) bool {
	switch resourceType {
	case "Script", "Stylesheet", "XHR", "Fetch", "Preflight", "Other": // a worker's script is Other, and so is the icon
		return !strings.HasPrefix(header.Get("Accept"), "image/") && header.Get("Sec-Purpose") == ""
	}
	return false
}

func (v *visit) document() answer {
	return answer{http.StatusOK, http.Header{"Content-Type": {v.page.Type + "; charset=utf-8"}}, v.page.Body}
}

// forward has the client make a request, unless it is refused already, and hands the outcome to the browser.
func (v *visit) forward(id string, r request, f *openRequest, refusal error) {
	defer v.traffic.answered(f)
	r.elsewhere, r.cookies = weburl.Site(r.url) != weburl.Site(v.page.URL), &v.cookies.visit
	clock := v.clock
	if f.poll || r.elsewhere { // polls faster than the pace would pause it for ever, and another site must not delay a page
		clock = nil
	}
	a, err := answer{}, refusal
	if err == nil {
		v.cookies.removeServers(r.header)
		if v.tab.loader.client.Options().Cookies.Off {
			r.header.Del("Cookie")
		}
		a, err = v.tab.loader.load(v.ctx, v.page.URL, r, clock)
	}
	switch {
	case err == nil:
		if a.Status >= http.StatusInternalServerError {
			v.traffic.block(r.url, fmt.Errorf("the server answered %d", a.Status))
		}
		v.cookies.note(a.Header)
		v.tab.fulfil(id, v.withCharset(r, a))
		return
	case refusal != nil, errors.As(err, new(*web.Error)):
		v.traffic.block(r.url, err)
	default:
		v.end(noRecord{err})
	}
	v.tab.refuse(id)
}

// withCharset lets a script inherit the charset that the page had before it became UTF-8.
func (v *visit) withCharset(r request, a answer) answer {
	media := a.Header.Get("Content-Type")
	if r.static && v.page.Charset != "" && media != "" && !strings.Contains(strings.ToLower(media), "charset") {
		a.Header.Set("Content-Type", media+"; charset="+v.page.Charset)
	}
	return a
}
