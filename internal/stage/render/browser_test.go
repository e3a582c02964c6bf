package render

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func needBrowser(t testing.TB) {
	t.Helper()
	if err := Installed(); err != nil {
		testbin.Lack(t, "%v", err)
	}
}

func TestBrowserAloneReachesNothing(t *testing.T) {
	needBrowser(t)
	site := testsite.Serve(t, testsite.Pages{"/": "hello"})
	b, err := Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	page, err := b.Chromium.NewPage()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := page.Goto(site.URL); err == nil || len(site.Log()) > 0 {
		t.Errorf("the browser reached the server by itself: error %v, log %v", err, site.Log())
	}
}

func TestMissingDriverNamesTheCure(t *testing.T) {
	t.Setenv(CacheVariable, t.TempDir())
	if _, err := Start(t.Context(), ""); !errors.Is(err, errNotInstalled) || !strings.Contains(err.Error(), "render --install") {
		t.Errorf("got %v", err)
	}
}

func TestSweepTakesOnlyAbandonedDirectories(t *testing.T) {
	parent := t.TempDir()
	abandoned, used := filepath.Join(parent, "pipecrawl-render-1"), filepath.Join(parent, "pipecrawl-render-2")
	for _, dir := range []string{abandoned, used} {
		if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "pids"), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	lock, err := lockDir(used)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lock.Close() }()
	removeStale(parent)
	if exists(abandoned) || !exists(used) {
		t.Errorf("abandoned is there: %v; used is there: %v", exists(abandoned), exists(used))
	}
}
