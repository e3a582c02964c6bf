//go:build all

package e2e_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestDebianPackage(t *testing.T) {
	testbin.Need(t, "dpkg-deb", "man")
	testbin.Product(t)
	out, root := t.TempDir(), openDir(t)
	start(t, "env", "MAINTAINER=Test <test@example.com>", filepath.Join(testbin.Root(), "scripts", "dist"), "-o", out, "linux/"+runtime.GOARCH).exits(0).says(".rpm")
	start(t, "dpkg-deb", "-x", glob(t, out, "*.deb")[0], root).exits(0)
	if commands := glob(t, root, "usr/bin/*"); len(commands) != 1 || len(glob(t, root, "usr/share/*/*completions*/*pipecrawl*")) != 3 {
		t.Errorf("the package has %v, and %v", commands, glob(t, root, "usr/share/*/*/*"))
	}
	dir, site := filepath.Join(openDir(t), "crawl"), testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", "/gone")})
	asStranger(t, root+"/usr/bin:/usr/bin:/bin", "pipecrawl", "crawl", "-d", dir, site.URL).exits(0).says("pipecrawl report broken")
	start(t, "man", "-M", root+"/usr/share/man", "pipecrawl-fetch").exits(0).says("pipecrawl fetch", "pipecrawl-crawl(1)")
}
