// Render runs the scripts of the pages that need it, in Chromium.
package main

import (
	"context"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/render"
)

const usage = `render - run the scripts of pages that are built by JavaScript

Usage: render --install

Examples:
  render --install
`

func main() { cli.Main("render", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	browser := env.Flags.String("browser", "", "the Chromium or Chrome at `PATH`")
	install := env.Flags.Bool("install", false, "set up Playwright's driver, and a browser if there is none")
	if _, err := env.Parse(); err != nil {
		return err
	}
	if !*install {
		return cli.Usagef("nothing to do; see render --help")
	}
	return render.Install(ctx, *browser, env.Warn)
}
