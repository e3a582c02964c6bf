package testsite

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed spa/*.json spa/*.jsx
var spaSource embed.FS

// SPAPaths are the routes of BuildSPA's shop, sorted. No link leads to the
// umbrella: the router sends /sale there.
var SPAPaths = []string{
	"/", "/about", "/about/history",
	"/products/kettle", "/products/kettle/reviews",
	"/products/lamp", "/products/lamp/reviews",
	"/products/umbrella", "/products/umbrella/reviews",
	"/sale",
}

const spaShell = `<!DOCTYPE html>
<html lang=en><meta charset=utf-8><title>The shop</title>
<script type=module src=/assets/main.js></script>
<div id=root></div>
`

// BuildSPA builds a single-page application in dir, with npm, and returns its
// server. It is a shop in React, with a router, a lazily loaded route and data from fetch().
func BuildSPA(dir string) (http.Handler, error) {
	source, err := fs.Sub(spaSource, "spa")
	if err == nil {
		err = os.CopyFS(dir, source)
	}
	if err != nil {
		return nil, err
	}
	for _, args := range []string{"ci --prefer-offline --ignore-scripts --no-audit --no-fund", "run build"} {
		npm := exec.Command("npm", strings.Fields(args)...)
		npm.Dir = dir
		if out, err := npm.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("npm %s: %w\n%s", args, err, out)
		}
	}

	site := http.NewServeMux()
	site.Handle("/assets/", http.FileServer(http.Dir(filepath.Join(dir, "public"))))
	site.HandleFunc("/api/products", func(w http.ResponseWriter, _ *http.Request) {
		writeAs(w, "application/json", `["kettle","lamp"]`)
	})
	site.HandleFunc("/api/products/{id}", func(w http.ResponseWriter, r *http.Request) {
		writeAs(w, "application/json", fmt.Sprintf(`{"name":%q}`, r.PathValue("id")))
	})
	// As such servers do, it answers everything else with the shell, robots.txt too.
	site.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writeAs(w, "text/html", spaShell) })
	return site, nil
}
