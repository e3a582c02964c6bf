//go:build all

package e2e_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/report/audit"
)

const shop = "https://shop.example"

// A framework's site is a folder of testdata/frameworks/sites.txtar.
type framework struct {
	build   string
	options []string // of crawl; a folder's path is from the site's
	pages   []string // the true ones
	faults  []string // those planted, as errors of the audit
}

var frameworks = map[string]framework{
	"next": {
		"next build", []string{"--click", "button.more"},
		[]string{"/", "/about", "/blog", "/blog/1", "/blog/2", "/blog/3", "/blog/4", "/blog/5", "/products/kettle"},
		[]string{"broken-link / /nowhere", "broken-link / /products/gone", "soft-404 /products/gone", "broken-asset / /_next/image?url=%2Fmissing.png&w=1080&q=75"},
	},
	"vitepress": {
		"vitepress build", []string{"--root", ".vitepress/dist"},
		[]string{"/", "/guide/", "/guide/install"},
		[]string{"broken-link / /lost", "broken-fragment / /guide/install#lost"},
	},
	"docsify": {
		"cp ../node_modules/docsify/lib/docsify.min.js .", []string{"--render", "--root", "."},
		[]string{"/", "/#/deep/er", "/#/faq", "/#/guide"},
		[]string{"broken-link / /#/nope", "soft-404 /#/nope", "broken-asset /#/deep/er /deep/map.png"},
	},
	"vite": {
		"vite build", []string{"--render", "--root", "dist"},
		[]string{"/", "/drafts", "/members", "/rules"},
		[]string{"broken-link / /nope", "soft-404 /nope", "broken-asset /members /missing.png", "script-changes-indexing /drafts"},
	},
}

func shell(t *testing.T, dir, command string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CI=1", "NEXT_TELEMETRY_DISABLED=1", "PATH="+os.Getenv("PATH")+":"+filepath.Join(dir, "../node_modules/.bin"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

// nextStart runs Next's own server, and returns its URL.
func nextStart(t *testing.T, site string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	server := start(t, "env", "NEXT_TELEMETRY_DISABLED=1", filepath.Join(site, "../node_modules/.bin/next"), "start", "-H", "127.0.0.1", "-p", port, site)
	for ; server.running(); time.Sleep(100 * time.Millisecond) {
		if resp, err := http.Get("http://127.0.0.1:" + port + "/about"); err == nil {
			must(t, resp.Body.Close())
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatalf("next start: %s%s", &server.stdout, &server.stderr)
	return ""
}

func TestSitesOfRealFrameworks(t *testing.T) {
	needRender(t)
	testbin.Need(t, "npm")
	sources, err := txtar.ParseFile(filepath.Join("testdata", "frameworks", "sites.txtar"))
	must(t, err)
	top := t.TempDir()
	for _, file := range sources.Files {
		putFiles(t, top, map[string]string{file.Name: string(file.Data)})
	}
	shell(t, top, "npm install --prefer-offline --ignore-scripts --no-audit --no-fund")
	for name, f := range frameworks {
		t.Run(name, func(t *testing.T) {
			site, options := filepath.Join(top, name), slices.Clone(f.options)
			shell(t, site, f.build)
			if i := slices.Index(options, "--root"); i >= 0 {
				options[i+1] = filepath.Join(site, options[i+1])
			} else {
				url := nextStart(t, site)
				reportAudit(t, "--check", "canonical-elsewhere", crawled(t, url)).exits(4)
				crawl(t, t.TempDir(), "--preview", url, shop).exits(0).says("--click", shop+"/blog")
				options = append(options, "--preview", url)
			}
			dir := crawled(t, append(options, "--audit", shop)...)
			if got := truePages(t, dir); !slices.Equal(got, f.pages) {
				t.Errorf("found the pages %v, want %v", got, f.pages)
			}
			reportAudit(t, "--check", strings.Join(errorChecks(), ","), dir).exits(4).finds(shop, f.faults...)
		})
	}
}

// truePages returns the paths of urls.txt, less those that are left out for being no page of their own.
func truePages(t *testing.T, dir string) []string {
	leftOut := read(t, dir, "left-out.csv")
	return slices.DeleteFunc(strings.Fields(strings.ReplaceAll(read(t, dir, "urls.txt"), shop, "")), func(path string) bool {
		return slices.ContainsFunc([]string{"soft-404", "service", "refresh", "redirect", "duplicate"}, func(reason string) bool {
			return strings.Contains(leftOut, "\n"+shop+path+","+reason)
		})
	})
}

func errorChecks() (ids []string) {
	for _, c := range audit.All {
		if c.Severity == audit.Error {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
