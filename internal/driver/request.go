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
	for _, check := range []func() error{takeStarts, r.takeSites, takeSeeds, r.takeSecrets, r.checkTools, r.chooseDir, r.checkTogether} {
		if err := check(); err != nil {
			return err
		}
	}
	// The two are one choice, so either replaces the other.
	if r.given.On("render-all") {
		r.given["render"] = nil
	} else if r.given.On("render") {
		r.given["render-all"] = nil
	}
	return nil
}

func (r *Request) takeStarts(urls []string) error {
	if archived := r.given.Value("replay"); len(urls) == 0 && archived != "" && r.given["seeds"] == nil && r.given["list"] == nil {
		saved, _ := crawldir.Dir(archived).Options() // or it is no crawl's directory
		urls = saved[crawldir.Starts]
	}
	if len(urls) == 0 {
		return nil
	}
	r.given[credentials] = nil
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
			r.given[credentials] = []string{"true"}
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
	first := r.given.Value(crawldir.Starts)
	if first == "" && r.seeds != nil {
		first = r.seeds.first
	}
	switch {
	case first == "" && r.given["root"] != nil && (r.Dir == "" || crawldir.Stored(r.Dir) == ""):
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
