package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// Check completes the request once its flags are parsed, and refuses what no
// tool would accept, before anything is written. Input opens a list of URLs.
func (r *Request) Check(urls []string, input func([]string) *record.Reader) error {
	r.lists = map[string][]string{}
	takeStarts, takeSeeds := func() error { return r.takeStarts(urls) }, func() error { return r.takeSeeds(input) }
	for _, check := range []func() error{takeStarts, r.takeSites, takeSeeds, r.takeSecrets, r.checkTools, r.chooseDir} {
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
	if len(urls) == 0 {
		return nil
	}
	r.given[credentials] = nil
	for _, typed := range urls {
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

func (r *Request) checkTools() error {
	if _, err := r.scope.Scope(nil); err != nil {
		return cli.Usagef("%w", err)
	}
	if root := r.given.Value("publish"); root != "" {
		info, err := os.Stat(root)
		if os.IsNotExist(err) { // publishing makes it, but not its parents
			info, err = os.Stat(filepath.Dir(root))
		}
		if err != nil || !info.IsDir() {
			return fmt.Errorf("--publish: %s is not a directory; name the web root", root)
		}
	}
	r.client.Headers, r.client.Proxies = r.lists[crawldir.HeaderList], r.lists[crawldir.ProxyList]
	client, err := web.New(r.client)
	if err != nil {
		return err
	}
	return client.Close()
}

func (r *Request) takeSeeds(input func([]string) *record.Reader) (err error) {
	file, given := r.given["seeds"]
	if !given {
		return nil
	}
	r.lists[crawldir.SeedSites] = nil
	if len(file) == 0 {
		r.lists[crawldir.SeedList] = nil
		return nil
	}
	if r.seeds, err = readSeeds(input(file)); err != nil {
		return fmt.Errorf("--seeds %s: %w", file[0], err)
	}
	r.given["seeds"], r.lists[crawldir.SeedSites] = []string{r.seeds.sum}, r.seeds.sites
	return nil
}

// takeSecrets moves each secret to a file of its own, and leaves a switch among the options.
func (r *Request) takeSecrets() (err error) {
	for _, o := range options {
		if values, given := r.given[o.name]; given && o.secret != "" && err == nil {
			if r.lists[o.secret], err = cli.Expand(values); len(values) > 0 {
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
	case r.Dir == "" && first == "":
		return cli.Usagef("give a start URL, or a crawl's directory with -d; see crawl --help")
	case r.Dir == "":
		r.Dir = filepath.Join("crawls", weburl.Host(first))
	}
	if r.Dir = filepath.Clean(r.Dir); strings.ContainsAny(r.Dir[:1], "-@") {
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
