// Package extract owns the stage that turns pages into links: which links a
// page gives, and the order in which they and the page are written.
package extract

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
)

// Options say which links are followed and where the records go.
type Options struct {
	Scope          *weburl.Scope
	Assets         bool
	FollowNofollow bool
	FollowActions  bool
	Fragments      bool
	Audit          bool // implies Assets and Fragments
	OnlyRedirects  bool
	Routes         bool
	RobotsAgent    string

	Last LastRound // may be nil

	// Files to append to. Without Links, the links go to Run's writer. Bodies needs Pages.
	Pages, Links, Bodies string

	Warn func(format string, args ...any)
}

// A LastRound has the links and bodies of the pages that are marked unchanged.
type LastRound interface {
	AppendLinks(out []byte, page *record.Record) ([]byte, error)
	Body(url string) ([]byte, error)
}

// Register defines the flags that decide what is extracted.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Assets, "assets", false, "also take images, scripts, styles and media as links")
	flags.BoolVar(&o.FollowNofollow, "follow-nofollow", false, "follow links that are marked nofollow")
	flags.BoolVar(&o.FollowActions, action.Flag, false, action.FlagHelp)
	flags.BoolVar(&o.Fragments, "fragments", false, "record each page's ids and #fragment links, so that they can be checked")
	flags.BoolVar(&o.Audit, "audit", false, "record all that an audit needs: assets, what style sheets load, fragments, nofollow links to check, JSON-LD errors and near duplicates")
	flags.BoolVar(&o.Routes, "routes", false, "follow links to #/ routes from any page, as from a rendered one")
	flags.BoolVar(&o.OnlyRedirects, "only-redirects", false, "write no link but the target of a redirect, on any host")
}

// ErrUnlinked means that all input was read, but pages that the journal had
// recorded were dropped from it, and whoever feeds it may have skipped them.
var ErrUnlinked = errors.New("pages whose links were lost, as after a power cut, were dropped from the journal; run the same command again to fetch them")

// Run writes the links of each page, in the order of the input.
func Run(ctx context.Context, in *record.Reader, stdout io.Writer, options Options) error {
	out, err := openOutput(stdout, &options)
	if err != nil {
		return err
	}
	if err = errors.Join(newStage(in, out, &options).run(ctx), out.close()); err == nil && out.unlinked {
		return ErrUnlinked
	}
	return err
}
