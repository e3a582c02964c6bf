package testsite

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// Scripted is a site of that many pages, a tree with twelve branches to a page.
// A tenth of the pages are empty shells, whose text and links a script builds
// from an API's answer; the others are plain, with a small script of their own.
type Scripted int

const scriptedFanOut = 12

// Paths returns every page, which is what a crawl that renders finds.
func (s Scripted) Paths() []string {
	paths := make([]string, s)
	for n := range paths {
		paths[n] = scriptedPath(n)
	}
	return paths
}

// Shell reports whether the nth of Paths is built by a script.
func (Scripted) Shell(n int) bool { return n%10 == 3 }

func scriptedPath(n int) string {
	if n == 0 {
		return "/"
	}
	return "/page/" + strconv.Itoa(n)
}

// links leads home, to the first and the last section, up, and down.
func (s Scripted) links(n int) []string {
	last := int(s) - 1
	links := []string{"/", scriptedPath(min(1, last)), scriptedPath(min(scriptedFanOut, last)), scriptedPath(max(n-1, 0) / scriptedFanOut)}
	for child := n*scriptedFanOut + 1; child <= (n+1)*scriptedFanOut && child <= last; child++ {
		links = append(links, scriptedPath(child))
	}
	return links
}

func (s Scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if file, ok := scriptedFiles[r.URL.Path]; ok {
		writeAs(w, file[0], file[1])
		return
	}
	path, api := strings.CutPrefix(r.URL.Path, "/api")
	n, _ := strconv.Atoi(strings.TrimPrefix(path, "/page/"))
	switch {
	case n < 0 || n >= int(s) || path != scriptedPath(n):
		http.NotFound(w, r)
	case api:
		writeAs(w, "application/json", fmt.Sprintf(`{"title":"Page %d","text":%q,"links":["%s"]}`, n, scriptedText, strings.Join(s.links(n), `","`)))
	case s.Shell(n):
		writeAs(w, "text/html; charset=utf-8", scriptedShell)
	default:
		writeAs(w, "text/html; charset=utf-8", Page(fmt.Sprintf("Page %d", n), s.links(n)...)+"<p>"+scriptedText+"</p>\n"+scriptedAssets)
	}
}

var scriptedText = strings.Repeat("A page has something to say, and says it at some length. ", 30)

const (
	scriptedAssets = `<link rel=stylesheet href=/site.css><img src=/logo.svg alt=""><script src=/menu.js></script>` + "\n"
	scriptedShell  = "<!DOCTYPE html>\n<html lang=en><title>Loading</title>\n<div id=app></div>\n" + scriptedAssets + "<script src=/app.js></script>\n"
)

// scriptedFiles gives each file's type and content.
var scriptedFiles = map[string][2]string{
	"/logo.svg": {"image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"/>`},
	"/site.css": {"text/css", "body { font-family: sans-serif; background: url(/logo.svg) } a { display: block }"},
	"/menu.js":  {"text/javascript", `document.documentElement.className = "js";`},
	"/app.js": {"text/javascript", `fetch("/api" + location.pathname).then((r) => r.json()).then((page) => {
  const add = (tag, fields) => app.append(Object.assign(document.createElement(tag), fields));
  document.title = page.title;
  add("h1", { textContent: page.title });
  for (const href of page.links) add("a", { href, textContent: href });
  add("p", { textContent: page.text });
});`},
}
