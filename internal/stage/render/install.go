package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/store/durable"
)

// Install sets up Playwright's driver, and a browser if the one named, or one
// on PATH, is missing. It says nothing unless there is a download.
func Install(ctx context.Context, browser string, say func(format string, args ...any)) error {
	d, err := findDriver()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return err
	}
	lock, err := durable.OpenLocked(d.path("lock"), os.O_RDWR|os.O_CREATE, durable.Lock)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	if !exists(d.cli()) {
		say("installing Playwright %s in %s", driverVersion, d)
		if err := d.download(ctx); err != nil {
			return err
		}
	}
	if err := d.rememberNode(ctx); err != nil {
		return err
	}
	path, err := d.browser(browser)
	if errors.Is(err, errNoBrowser) {
		say("no Chromium on PATH; downloading one")
		path, err = d.downloadBrowser(ctx)
	}
	if err != nil {
		return err
	}
	return remember(path, d.path("browser"))
}

// download fills a staging directory, so that a driver that is there is whole.
func (d driver) download(ctx context.Context) error {
	staging := d.path("staging")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()

	if _, err := exec.LookPath("npm"); err != nil {
		return d.downloadWithoutNPM(staging)
	}
	// npm knows the user's registry and proxy; the library's installer does not.
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", staging, "--no-save",
		"--ignore-scripts", "--no-audit", "--no-fund", "playwright-core@"+driverVersion)
	if err := runQuietly(npm); err != nil {
		return err
	}
	return durable.Rename(filepath.Join(staging, "node_modules", "playwright-core"), d.path("package"))
}

// downloadWithoutNPM brings a Node.js of its own along with the driver.
func (d driver) downloadWithoutNPM(staging string) error {
	if err := playwright.Install(libraryOptions(staging, io.Discard)); err != nil {
		return fmt.Errorf("%w; install Node.js %d or later with npm, and try again", err, leastNode)
	}
	if err := durable.Rename(filepath.Join(staging, "node"), d.path("node")); err != nil {
		return err
	}
	return durable.Rename(filepath.Join(staging, "package"), d.path("package"))
}

// libraryOptions makes playwright-go use dir/node and dir/package/cli.js,
// whatever another project's variables say.
func libraryOptions(dir string, stderr io.Writer) *playwright.RunOptions {
	_ = os.Unsetenv("PLAYWRIGHT_NODEJS_PATH")
	_ = os.Unsetenv("PLAYWRIGHT_CLI_PATH")
	return &playwright.RunOptions{
		DriverDirectory: dir, SkipInstallBrowsers: true,
		Stdout: io.Discard, Stderr: stderr, Logger: slog.New(slog.DiscardHandler),
	}
}

func (d driver) rememberNode(ctx context.Context) error {
	if exists(d.path("node")) {
		return nil
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return fmt.Errorf("no node on PATH; install Node.js %d or later", leastNode)
	}
	// A version manager's wrapper works only with that manager's environment.
	out, err := exec.CommandContext(ctx, node, "-p", "parseInt(process.versions.node) + ' ' + process.execPath").Output()
	if err != nil {
		return fmt.Errorf("%s: %w", node, err)
	}
	var major int
	if _, err := fmt.Sscan(string(out), &major); err != nil || major < leastNode {
		return fmt.Errorf("%s is too old; install Node.js %d or later", node, leastNode)
	}
	_, path, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return remember(path, d.path("node"))
}

func (d driver) downloadBrowser(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, d.path("node"), d.cli(), "install", "--only-shell", "chromium")
	cmd.Env = append(os.Environ(), "PLAYWRIGHT_BROWSERS_PATH="+d.path("browsers"))
	err := runQuietly(cmd)
	found, _ := filepath.Glob(d.path("browsers/chromium*/*/*headless?shell"))
	if err == nil && len(found) == 0 {
		err = errors.New("the download holds no browser")
	}
	if err != nil {
		return "", fmt.Errorf("%w; install your system's chromium package instead", err)
	}
	return found[0], nil
}

// remember leaves a link to a program, for runs with cron's short PATH.
func remember(program, link string) error {
	if target, _ := os.Readlink(link); target == program {
		return nil
	}
	_ = os.Remove(link) // or else Symlink says what is wrong
	return os.Symlink(program, link)
}

func runQuietly(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.400s", filepath.Base(cmd.Path), err, strings.Join(strings.Fields(string(out)), " "))
	}
	return nil
}
