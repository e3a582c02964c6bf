package driver

import (
	"errors"
	"os"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/credentials"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/store/crawldir"
)

// secrets are a crawl's options together with the lists that hold their secret parts.
type secrets struct {
	crawldir.Settings
	starts, seedSites, headers, proxies []string // as they are saved: with their passwords
}

// readSecrets takes each list from the given ones, or else from the directory.
func readSecrets(dir crawldir.Dir, options crawldir.Settings, given map[string][]string) secrets {
	list := func(name string) []string {
		lines, isGiven := given[name]
		if !isGiven {
			lines, _ = record.ReadLines(dir.Path(name)) // a crawl that has lost it is refused later
		}
		return lines
	}
	return secrets{options, list(crawldir.StartList), list(crawldir.SeedSites), list(crawldir.HeaderList), list(crawldir.ProxyList)}
}

func hasPassword(typed string) bool {
	_, user, _ := weburl.Typed(typed)
	return user != nil
}

// passwords returns the URLs that have one.
func (s secrets) passwords() []string {
	return slices.DeleteFunc(slices.Concat(s.starts, s.seedSites), func(url string) bool { return !hasPassword(url) })
}

func (s secrets) secretHeaders() []string {
	return slices.DeleteFunc(slices.Clone(s.headers), func(line string) bool { return !credentials.IsSecret(line) })
}

// signIn names what signs the crawl in, or is "". Another secret header may be a firewall's.
func (s secrets) signIn() string {
	switch {
	case s.Cookies != "":
		return "--cookies"
	case len(s.passwords()) > 0:
		return "a password"
	case slices.ContainsFunc(s.headers, credentials.IsSignIn):
		return "--header"
	}
	return ""
}

func (s secrets) any() bool {
	return s.signIn() != "" || len(s.secretHeaders()) > 0 || slices.ContainsFunc(s.starts, weburl.HasSecret) ||
		slices.ContainsFunc(s.proxies, hasPassword)
}

// sites returns the roots of those that the user has named.
func (s secrets) sites() []string { return roots(slices.Concat(s.Starts, s.Sites, s.seedSites)) }

// roots returns one for each site among the URLs.
func roots(urls []string) (all []string) {
	seen := map[string]bool{}
	for _, typed := range urls {
		if url, _, err := weburl.Typed(typed); err == nil && !seen[weburl.Site(url)] {
			seen[weburl.Site(url)], all = true, append(all, weburl.Origin(url)+"/")
		}
	}
	return all
}

// headerSites returns the sites for which secret headers are meant, if they are given with these options.
func (s secrets) headerSites() ([]string, error) {
	if len(s.secretHeaders()) == 0 {
		return nil, nil
	}
	if typed := roots(slices.Concat(s.Starts, s.Sites)); len(typed) > 0 {
		return typed, nil
	}
	listed := roots(s.seedSites)
	if len(listed) > 1 {
		return nil, cli.Usagef("--header holds a secret, and the list has %d sites; name those that may get it, as in --site %s", len(listed), listed[0])
	}
	return listed, nil
}

// checkSecrets refuses, before anything is written, secrets that cannot apply or would be given away.
func (r *Request) checkSecrets() error {
	if r.Status {
		return nil
	}
	dir := crawldir.Dir(r.Dir)
	saved, _ := dir.Settings() // a damaged crawl is refused when it is opened
	s := readSecrets(dir, r.Over(saved), r.lists)
	if by := s.signIn(); by != "" && s.Publish != "" && !r.Run.Force {
		return cli.Usagef("--publish would make public the URLs of pages behind the sign-in (%s); crawl without it, or add --force", by)
	}
	if r.given["header"] != nil {
		if _, err := s.headerSites(); err != nil {
			return err
		}
	}
	if r.given["cookies"] != nil {
		return s.checkCookies(dir)
	}
	return nil
}

func (s secrets) checkCookies(dir crawldir.Dir) (err error) {
	if s.Cookies == "" {
		return nil
	}
	var store *hoststate.Store
	if state := dir.Path(crawldir.State); crawldir.Stored(state) != "" {
		if store, err = hoststate.Open(state); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, store.Close()) }()
	}
	jars, err := cookies.New(cookies.Options{File: s.Cookies}, store)
	if err != nil {
		return err
	}
	return jars.CheckFile(s.sites(), s.Subdomains)
}

// bindHeaders keeps secret headers to the sites for which they were given, and drops them once the crawl has none of those.
func (c *Crawl) bindHeaders(r *Request, old secrets) (err error) {
	now := readSecrets(c.dir, c.options, r.lists)
	sites := old.HeaderSites
	if _, given := r.given["header"]; given {
		sites, err = now.headerSites()
	} else if sites == nil {
		sites, err = old.headerSites()
	}
	isNamed := func(site string) bool {
		return slices.ContainsFunc(now.sites(), func(named string) bool { return weburl.Site(named) == weburl.Site(site) })
	}
	if len(sites) > 0 && !slices.ContainsFunc(sites, isNamed) {
		c.say("--header was given for %s, and is now cleared; give it again if this site should get it", weburl.Host(sites[0]))
		sites, r.given["header"], r.lists[crawldir.HeaderList] = nil, nil, nil
	}
	r.given[crawldir.HeaderSites] = sites
	c.options = r.Over(old.Settings)
	return err
}

// guardSecrets comes before a run's options are saved. Step is where the run goes on.
func (c *Crawl) guardSecrets(r *Request, old secrets, step string) error {
	now := readSecrets(c.dir, c.options, r.lists)
	goesOn := c.at.Outcome == "" || step == crawldir.StepLevel || step == crawldir.StepRelease
	if goesOn || step == crawldir.StepProbe {
		if err := now.checkCookies(c.dir); err != nil {
			return err
		}
	}
	inSeeds := r.seeds != nil && r.seeds.hasSecret
	if now.any() || old.any() || inSeeds {
		if err := os.Chmod(string(c.dir), 0o700); err != nil {
			return err
		}
	}
	if now.Cookies != old.Cookies || !slices.Equal(now.secretHeaders(), old.secretHeaders()) || !slices.Equal(now.passwords(), old.passwords()) {
		if err := cookies.Forget(c.dir.Path(crawldir.State)); err != nil { // a site may have renewed the old sign-in
			return err
		}
	}
	signsIn := old.signIn() != "" || goesOn && now.signIn() != ""
	if signsIn && c.at.Levels > 0 && !c.at.SignedIn { // a new round notes it as it begins
		c.at.SignedIn = true
		return c.dir.SetPosition(c.at)
	}
	return nil
}
