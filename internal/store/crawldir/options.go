package crawldir

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// OptionsDir holds the saved options.
const OptionsDir = "options"

// What it holds. All but the first may hold secrets, and have mode 0600.
const (
	SavedOptions = "options/saved.json"
	StartList    = "options/start"      // the start URLs, with their credentials
	SeedList     = "options/seeds"      // the URLs of --seeds
	SeedSites    = "options/seed-sites" // their origins, with their credentials
	HeaderList   = "options/headers"
	ProxyList    = "options/proxies"
)

// Options are a crawl's options as they are saved: each flag's values under its name. They hold no secret.
type Options map[string][]string

// What is saved among the options, and is no flag.
const (
	Starts      = "start"       // the start URLs
	Credentials = "credentials" // a switch: a start URL has some
	HeaderSites = "header-site" // those for which secret headers were given
)

// DefaultRoundsKept is the default of --keep-rounds.
const DefaultRoundsKept = 8

// Settings are what a crawl's options mean. An option that is only handed on
// to a tool has no field. A pointer is nil if its option is not set.
type Settings struct {
	Saved Options // for what treats all options alike: saving, comparing and handing on

	Starts, Sites           []string
	Seeds                   string // the sum of the URLs of --seeds or --list
	List                    bool
	Root, Fallback, Replay  string
	Preview                 string
	Under, Include, Exclude []string
	Subdomains, NoSitemaps  bool

	MaxPages                int // 0: no limit
	MaxDepth, PatternBudget *int
	Compress                bool

	Audit, CheckExternal bool
	Assets, Fragments    bool // --audit implies them
	Title                string
	NoReport             bool
	Logs                 []string

	Refresh    *time.Duration
	KeepRounds int
	Publish    string

	Content    bool // --field, --text or --markdown
	KeepBodies bool // Content implies it
	WARC       bool

	Render, RenderAll bool // the second implies the first
	Click             bool // it implies Render
	UserAgent         string
	Cookies           string
	HeaderSites       []string
	SignedIn          bool // by --header, --cookies or a start URL's credentials
}

// Settings interprets the options, whose values were checked before they were saved.
func (o Options) Settings() Settings {
	text := func(name string) string {
		if len(o[name]) == 0 {
			return ""
		}
		return o[name][0]
	}
	on := func(name string) bool { return text(name) == "true" }
	number := func(name string) *int {
		if n, err := strconv.Atoi(text(name)); err == nil {
			return &n
		}
		return nil
	}
	content := text("field") != "" || on("text") || on("markdown")
	s := Settings{
		Saved:         o,
		Starts:        o[Starts],
		Sites:         o["site"],
		Cookies:       text("cookies"),
		HeaderSites:   o[HeaderSites],
		Seeds:         text("seeds"),
		List:          text("list") != "",
		Root:          text("root"),
		Replay:        text("replay"),
		Fallback:      text("fallback"),
		Preview:       text("preview"),
		Under:         o["under"],
		Include:       o["include"],
		Exclude:       o["exclude"],
		Subdomains:    on("subdomains"),
		NoSitemaps:    on("no-sitemaps"),
		MaxDepth:      number("max-depth"),
		PatternBudget: number("pattern-budget"),
		Compress:      on("compress"),
		Audit:         on("audit"),
		CheckExternal: on("check-external"),
		Assets:        on("assets") || on("audit"),
		Fragments:     on("fragments") || on("audit"),
		Title:         text("title"),
		Logs:          o["log"],
		UserAgent:     text("user-agent"),
		NoReport:      on("no-report"),
		KeepRounds:    DefaultRoundsKept,
		Publish:       text("publish"),
		Content:       content,
		KeepBodies:    on("keep-bodies") || content,
		WARC:          on("warc"),
		Render:        on("render") || on("render-all") || text("click") != "",
		Click:         text("click") != "",
		RenderAll:     on("render-all"),
		SignedIn:      on("header") || on(Credentials) || text("cookies") != "",
	}
	if n := number("max-pages"); n != nil {
		s.MaxPages = *n
	}
	if n := number("keep-rounds"); n != nil {
		s.KeepRounds = *n
	}
	if age := new(time.Duration); cli.Duration(age).Set(text("refresh")) == nil {
		s.Refresh = age
	}
	return s
}

// Scope returns the options that decide which URLs of its sites a crawl takes, and how it spells them.
func (s Settings) Scope() weburl.ScopeOptions {
	return weburl.ScopeOptions{Under: s.Under, Include: s.Include, Exclude: s.Exclude, StripParams: s.Saved["strip-param"], KeepParams: s.Saved["keep-params"] != nil}
}

// Rebuilt reports whether the site is a build that may be another at each run: a folder or a preview.
func (s Settings) Rebuilt() bool { return s.Root != "" || s.Preview != "" }

// Offline reports whether the site's answers come from the disk.
func (s Settings) Offline() bool { return s.Root != "" || s.Replay != "" }

// Settings reads the saved options. A directory without any has the defaults.
func (d Dir) Settings() (Settings, error) {
	o := Options{}
	err := Load(d.Path(SavedOptions), &o)
	if slices.ContainsFunc(o[Starts], func(url string) bool { return strings.Contains(url, weburl.Masked) }) {
		d.restoreStarts(o[Starts])
	}
	return o.Settings(), err
}

// restoreStarts puts back the tokens, which only StartList has. An earlier round lacks that.
func (d Dir) restoreStarts(starts []string) {
	lines, _ := record.ReadLines(d.Path(StartList))
	for i, line := range lines[:min(len(lines), len(starts))] {
		if url, _, err := weburl.Typed(line); err == nil && weburl.Mask(url) == starts[i] {
			starts[i] = url
		}
	}
}

// SetOptions saves the options, less the tokens in their start URLs. The caller holds the lock.
func (d Dir) SetOptions(o Options) error {
	o = maps.Clone(o)
	if starts := slices.Clone(o[Starts]); starts != nil {
		for i, url := range starts {
			starts[i] = weburl.Mask(url)
		}
		o[Starts] = starts
	}
	return Save(d.Path(SavedOptions), o)
}
