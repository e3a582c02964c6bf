package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
)

// Check completes the request once its flags are parsed, and refuses what no
// tool would accept, before anything is written. Input opens a list of URLs.
func (r *Request) Check(urls []string, input func([]string) *record.Reader) error {
	r.lists = map[string][]string{}
	takeStarts, takeSeeds := func() error { return r.takeStarts(urls) }, func() error { return r.takeSeeds(input) }
	for _, check := range []func() error{takeStarts, r.takeSites, r.takePatterns, takeSeeds, r.takeSecrets, r.checkTools, r.chooseDir, r.checkTogether, r.checkSecrets} {
		if err := check(); err != nil {
			return err
		}
	}
	// The two are one choice, so either replaces the other.
	if given := r.given.Settings(); given.RenderAll {
		r.given["render"] = nil
	} else if given.Render {
		r.given["render-all"] = nil
	}
	return nil
}

func (r *Request) takeStarts(urls []string) error {
	if given := r.given.Settings(); len(urls) == 0 && given.Replay != "" && given.Seeds == "" && !given.List {
		saved, _ := crawldir.Dir(given.Replay).Settings() // or it is no crawl's directory
		urls = saved.Starts
	}
	if len(urls) == 0 {
		return nil
	}
	r.given[crawldir.Credentials] = nil
	for _, typed := range urls {
		if err := refusePath(typed); err != nil {
			return err
		}
		url, user, err := weburl.Typed(typed)
		if err != nil {
			return cli.Usagef("%v; give a start URL such as https://example.com/, or a crawl's directory with -d", err)
		}
		if slices.Contains(r.given[crawldir.Starts], url) {
			continue
		}
		r.given[crawldir.Starts] = append(r.given[crawldir.Starts], url)
		r.lists[crawldir.StartList] = append(r.lists[crawldir.StartList], withCredentials(url, user))
		if user != nil {
			r.given[crawldir.Credentials] = []string{"true"}
		}
	}
	return nil
}

func (r *Request) takeSites() error {
	sites, err := cli.Expand(r.given["site"])
	for i, typed := range sites {
		url, user, err := weburl.Typed(typed)
		if err != nil {
			return cli.Usagef("--site: %v", err)
		} else if user != nil {
			return cli.Usagef("--site takes no credentials; give that URL as a start URL")
		}
		sites[i] = url
		r.given["site"] = sites
	}
	return err
}

// takePatterns saves the patterns of an @FILE in its place, so that a crawl's scope cannot change with the file.
func (r *Request) takePatterns() error {
	if err := r.scope.ReadPatterns(cli.Expand); err != nil {
		return cli.Usagef("%w", err)
	}
	for name, patterns := range map[string][]string{"include": r.scope.Include, "exclude": r.scope.Exclude} {
		if r.given[name] != nil {
			r.given[name] = patterns
		}
	}
	return nil
}

// takeSeeds reads the file of --seeds or --list. A list is seeds with one more option, and either replaces the other.
func (r *Request) takeSeeds(input func([]string) *record.Reader) (err error) {
	flag := "seeds"
	if _, given := r.given["list"]; given && r.given["seeds"] == nil {
		flag = "list"
	} else if r.given["list"] != nil {
		return cli.Usagef("give --seeds or --list, not both")
	}
	file, given := r.given[flag]
	if !given {
		return nil
	}
	r.given["seeds"], r.given["list"], r.lists[crawldir.SeedSites] = nil, nil, nil
	if len(file) == 0 {
		r.lists[crawldir.SeedList] = nil
		return nil
	}
	if r.seeds, err = readSeeds(input(file)); err != nil {
		return fmt.Errorf("--%s %s: %w", flag, file[0], err)
	}
	sum := []string{r.seeds.sum}
	r.given["seeds"], r.given[flag], r.lists[crawldir.SeedSites] = sum, sum, r.seeds.sites
	return nil
}

// takeSecrets moves each secret to a file of its own, and leaves a switch among the options.
func (r *Request) takeSecrets() (err error) {
	for _, o := range options {
		if values, given := r.given[o.name]; given && o.secret != "" && err == nil {
			r.lists[o.secret], err = cli.Expand(values)
			if len(values) > 0 {
				r.given[o.name] = []string{"true"}
			}
		}
	}
	return err
}

func (r *Request) chooseDir() error {
	given, first := r.given.Settings(), ""
	if len(given.Starts) > 0 {
		first = given.Starts[0]
	} else if r.seeds != nil {
		first = r.seeds.first
	}
	switch {
	case first == "" && given.Root != "" && (r.Dir == "" || crawldir.Stored(r.Dir) == ""):
		return cli.Usagef("--root needs the URL at which the folder is published, as in: crawl --root public https://example.com/")
	case r.Dir == "" && first == "":
		return cli.Usagef("give a start URL, or a crawl's directory with -d; see crawl --help")
	case r.Dir == "":
		r.Dir = filepath.Join("crawls", weburl.Host(first))
	}
	r.Dir = filepath.Clean(r.Dir)
	if strings.ContainsAny(r.Dir[:1], "-@") {
		r.Dir = "./" + r.Dir // the tools would take it for a flag
	}
	if first != "" {
		return nil
	}
	_, err := crawldir.Open(r.Dir)
	if os.IsNotExist(err) {
		return cli.Usagef("there is no crawl in %s yet; give a start URL", r.Dir)
	}
	return err
}
