package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/folder"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/stage/visits"
	"pipecrawl/internal/store/crawldir"
)

// refusePath says what was meant by a start URL that names a file or a folder.
func refusePath(typed string) error {
	info, err := os.Stat(typed)
	if err != nil {
		return nil
	}
	word := cli.ShellWord(typed)
	if _, _, err := weburl.Typed(typed); err == nil && info.IsDir() && !strings.Contains(typed, "/") {
		return nil // a copy of the site, under the name of its host
	}
	if !info.IsDir() {
		return cli.Usagef("%s is a file; to start from its URLs use --seeds %[1]s, and to check only them --list %[1]s", word)
	}
	if _, err := crawldir.Open(typed); err == nil {
		return cli.Usagef("%s is a crawl's directory; go on with: %s", word, cli.Advice("crawl", "-d", typed))
	}
	return cli.Usagef("%s is a folder; to check it as the site at a URL: %s", word, cli.Advice("crawl", "--root", typed, "https://example.com/"))
}

func (r *Request) checkTools() error {
	if _, err := r.scope.Scope(nil); err != nil {
		return cli.Usagef("%w", err)
	}
	if root := r.given.Settings().Publish; root != "" {
		info, err := os.Stat(root)
		if os.IsNotExist(err) { // publishing makes it, but not its parents
			info, err = os.Stat(filepath.Dir(root))
		}
		if err != nil || !info.IsDir() {
			return fmt.Errorf("--publish: %s is not a directory; name the web root", root)
		}
	}
	if err := visits.Check(r.given["log"]); err != nil {
		return err
	}
	r.client.Headers, r.client.Proxies = r.lists[crawldir.HeaderList], r.lists[crawldir.ProxyList]
	r.client.Fallback = "" // checkRoot sees to it, with a saved --root too
	client, err := web.New(r.client)
	if err != nil {
		return err
	}
	return client.Close()
}

// checkTogether refuses options that contradict each other, or those that are saved.
func (r *Request) checkTogether() error {
	saved, _ := crawldir.Dir(r.Dir).Settings() // a damaged crawl is refused when it is opened
	all := r.Over(saved)
	switch {
	case r.fresh && (r.again || r.retryFailed), r.again && r.retryFailed:
		return cli.Usagef("--fresh, --again and --retry-failed each start a round in another way; give one of them")
	case r.retryFailed && all.KeepRounds == 0:
		return cli.Usagef("--retry-failed needs the last round, and --keep-rounds 0 keeps none; add --keep-rounds 1")
	case all.List && all.Starts != nil:
		return cli.Usagef("--list goes with no start URL; use a directory of its own, or --seeds to crawl on from the URLs")
	case all.Root != "" && (len(all.Starts) != 1 || all.Seeds != ""):
		return cli.Usagef("--root needs one start URL, at which the folder is published, and goes with neither --seeds nor --list")
	case all.Replay != "" && (all.Root != "" || all.WARC):
		return cli.Usagef("--replay goes with neither --root nor --warc")
	case all.Preview != "" && (len(all.Starts) != 1 || all.Offline()):
		return cli.Usagef("--preview needs one start URL, at which the site is published, and goes with none of --root, --replay and --list")
	case all.Fallback != "" && all.Root == "":
		return cli.Usagef("--fallback needs --root")
	case r.Status:
		return nil
	}
	for _, name := range []string{"publish", "under", "include", "exclude", "max-depth"} {
		if all.List && all.Saved[name] != nil {
			return cli.Usagef("--%s is for the crawl of a site, and does not go with --list", name)
		}
	}
	if all.Preview != "" {
		if _, err := weburl.ParsePreview(all.Preview, all.Starts[0]); err != nil {
			return cli.Usagef("--preview: %v", err)
		}
	}
	if err := checkRoot(all); err != nil || r.given["fallback"] == nil {
		return err
	}
	name, err := folder.NameIn(all.Root, all.Fallback) // the next run may start anywhere
	r.given["fallback"] = []string{name}
	return err
}

// checkRoot refuses a folder without pages, in which a check would find nothing wrong.
func checkRoot(o crawldir.Settings) error {
	root, err := openRoot(o)
	if root == nil {
		return err
	}
	found := errors.New("a page is found")
	err = root.Orphans("", func(func(string) error) error { return nil }, func(string) error { return found })
	if errors.Is(err, found) {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("--root %s holds no HTML file; build the site first", o.Root))
}
