package render

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"

	"pipecrawl/internal/base/cli"
)

const (
	driverVersion = "1.64.1" // of playwright-core; playwright-go speaks to no other
	leastNode     = 20

	// CacheVariable names the environment variable that says where the driver lies.
	CacheVariable = "PIPECRAWL_CACHE"
)

// errNotInstalled is the advice in an error that Install would fix.
var errNotInstalled = fmt.Errorf("run `%s`", cli.Advice("render", "--install"))

var errNoBrowser = fmt.Errorf("found no Chromium or Chrome; name one with --browser, or %w", errNotInstalled)

// browserNames are in order of preference: the shell has no windows to draw.
var browserNames = []string{
	"chromium-headless-shell", "chrome-headless-shell",
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Programs are the paths of what a browser is started with.
type Programs struct{ Node, CLI, Browser string }

// Installed returns nil if Start has all that it needs, and else what is missing.
func Installed() error {
	_, err := FindPrograms("")
	return err
}

// FindPrograms takes the value of --browser.
func FindPrograms(browser string) (Programs, error) {
	d, err := findDriver()
	if err != nil {
		return Programs{}, err
	}
	node, err := d.node()
	if err != nil {
		return Programs{}, err
	}
	browser, err = d.browser(browser)
	return Programs{node, d.cli(), browser}, err
}

// A driver is the directory that Install fills: package/ is playwright-core,
// and node and browser are links to the programs that it found.
type driver string

func (d driver) path(name string) string { return filepath.Join(string(d), name) }
func (d driver) cli() string             { return d.path("package/cli.js") }

// findDriver returns where the driver is, or else where it belongs.
func findDriver() (driver, error) {
	var drivers []driver
	for _, cache := range cacheDirs() {
		dir, err := filepath.Abs(filepath.Join(cache, "playwright-"+driverVersion))
		if err != nil {
			return "", err
		}
		d := driver(dir)
		if exists(d.cli()) {
			return d, nil
		}
		drivers = append(drivers, d)
	}
	if len(drivers) == 0 {
		return "", fmt.Errorf("this account has no home for Playwright's driver; set %s to a directory", CacheVariable)
	}
	return drivers[0], nil
}

// cacheDirs ends with the account's own, which holds when HOME is unset or changed.
func cacheDirs() (dirs []string) {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return []string{dir}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(cache, "pipecrawl"))
	}
	if account, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		cache := ".cache"
		if runtime.GOOS == "darwin" {
			cache = "Library/Caches"
		}
		dirs = append(dirs, filepath.Join(account.HomeDir, cache, "pipecrawl"))
	}
	return dirs
}

// node returns the Node.js to run the driver with, once both are there.
func (d driver) node() (string, error) {
	if !exists(d.cli()) {
		return "", fmt.Errorf("a page needs a browser, and Playwright's driver is not in %s; %w", d, errNotInstalled)
	}
	if node, ok := firstProgram(d.path("node"), "node"); ok {
		return node, nil
	}
	return "", fmt.Errorf("the Node.js that runs Playwright's driver is gone; %w", errNotInstalled)
}

// browser returns the one named, else one on PATH, else the one that Install saw.
func (d driver) browser(named string) (string, error) {
	if named != "" {
		if path, ok := firstProgram(named); ok {
			return path, nil
		}
		return "", fmt.Errorf("--browser %s is not a program; name Chromium or Chrome, or leave the flag out and %w", named, errNotInstalled)
	}
	remembered, _ := os.Readlink(d.path("browser")) // launchers find their files by their own path
	if path, ok := firstProgram(append(browserNames, remembered)...); ok {
		return path, nil
	}
	return "", errNoBrowser
}

func firstProgram(names ...string) (string, bool) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			path, err = filepath.Abs(path)
			return path, err == nil
		}
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
