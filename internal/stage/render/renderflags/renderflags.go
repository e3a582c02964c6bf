// Package renderflags holds render's options, so that the driver can name them without linking Playwright.
package renderflags

import (
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
)

// Options say which pages are rendered, and how.
type Options struct {
	Always  bool // render every HTML page, not only those that need it
	Tabs    int
	Timeout time.Duration // for one page, not counting waits for its site's pace
	WaitFor string        // a CSS selector
	Click   []string      // CSS selectors; with any, every page is rendered
	Browser string        // "" is the one that Start finds
}

// Register sets the defaults and defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	o.Tabs, o.Timeout = 4, 20*time.Second
	flags.Var(cli.Count(&o.Tabs, 1), "tabs", "how many pages to render at once")
	flags.Var(cli.Duration(&o.Timeout), "render-timeout", "the most time for one page, not counting waits for its site's pace")
	flags.StringVar(&o.WaitFor, "wait-for", "", "take a page once this CSS `SELECTOR` matches, not once it is quiet")
	flags.StringArrayVar(&o.Click, "click", nil, "render every page, and click what this CSS `SELECTOR` matches for as long as that brings new links (repeatable)")
	flags.StringVar(&o.Browser, "browser", "", "run the Chromium or Chrome at `PATH` (default: one on $PATH, a headless shell first)")
}
