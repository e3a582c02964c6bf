package crawldir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"pipecrawl/internal/store/durable"
)

const positionFile = "position"

// The steps, in the order in which a crawl takes them. Their names are part of the format.
const (
	StepProbe        = "probe"         // follow the start URLs' redirects
	StepSeed         = "seed"          // make level 0
	StepLevel        = "level"         // fetch a level and make the next
	StepRelease      = "release"       // make a level of held URLs, after a change of budget
	StepSitemaps     = "sitemaps"      // make a level of what only the sitemaps know
	StepFiles        = "files"         // make a level of the HTML files of --root that nothing links to
	StepNofollow     = "nofollow"      // make a level of the nofollow links that an audit checks
	StepNotFound     = "not-found"     // ask each site for a URL that cannot exist
	StepList         = "list"          // write urls.txt and the sitemap
	StepPublishEarly = "publish-early" // publish the sitemap before the outbound check
	StepTraffic      = "traffic"       // read the logs of --log
	StepReport       = "report"        // write the other outputs
	StepListTable    = "list-table"    // write the table of --list
	StepContent      = "content"       // run scrape
	StepArchive      = "archive"       // complete and index the archive
	StepLastDatabase = "last-database" // write the last round's database, if it had none
	StepListOutbound = "list-outbound" // make the frontier of the outbound check
	StepOutbound     = "outbound"      // request it
	StepDone         = "done"
)

// How a crawl ended: the first line of the done file.
const (
	Complete  = "complete"
	MaxPages  = "max-pages"
	StillHeld = "held"
)

// How far the outbound check is. The result is written before it, and again after it.
const (
	OutboundPending = "pending"
	OutboundAgain   = "again" // the URLs that it deferred have their last chance
	OutboundChecked = "checked"
)

// Which of the last round's pages a round takes over.
const (
	ReuseUnchanged = "unchanged" // those for which the server answers 304
	ReuseGood      = "good"      // those that did not fail, without asking
)

// A Position says how far a crawl has come. Replacing its file is the one
// write that moves a crawl on; whatever else a step did can be done again.
type Position struct {
	Step   string `json:"step"`   // what to do next
	Levels int    `json:"levels"` // how many have a frontier; the last is the current one
	Before int    `json:"before"` // URLs in earlier frontiers, and not again in the current one
	Size   int    `json:"size"`   // URLs in the current frontier
	Batch  int    `json:"batch"`  // names the seen set's next batch

	// Fetched is how many levels had been fetched when links were last admitted.
	Fetched int `json:"fetched,omitempty"`

	// Sites are the start URLs as they stand once their redirects are followed.
	Sites []string `json:"sites,omitempty"`

	// Reuse says which of the last round's pages this one takes over, if any.
	Reuse string `json:"reuse,omitempty"`
	// Recipe sums up the version and the options that decide what is recorded of a page. It is empty if they changed within the round.
	Recipe string `json:"recipe,omitempty"`

	// Failure says why the last run could not start at the start URLs.
	Failure string `json:"failure,omitempty"`

	// Moved holds, while the start URLs are probed, where a refresh sends one that led to such a page.
	Moved map[string][]string `json:"moved,omitempty"`

	Waiting     int  `json:"waiting,omitempty"`      // deferred URLs that are in no later frontier yet
	Retried     int  `json:"retried,omitempty"`      // the levels before this one have none of those
	RetryLevels int  `json:"retry_levels,omitempty"` // levels that hold only deferred URLs
	LastChance  bool `json:"last_chance,omitempty"`  // the current level defers nothing

	// Taken names the steps that come once a round, and are done.
	Taken []string `json:"taken,omitempty"`

	// NotFoundFailed says that the first request for a URL that cannot exist met a failure that may pass.
	NotFoundFailed bool `json:"not_found_failed,omitempty"`

	SignedIn     bool `json:"signed_in,omitempty"` // some of the round was crawled behind a sign-in
	SitemapsRead bool `json:"sitemaps_read,omitempty"`
	DepthCut     bool `json:"depth_cut,omitempty"` // --max-depth kept some URL from being crawled

	// Outcome is set once no page is left to fetch, before the outputs are written.
	Outcome  string    `json:"outcome,omitempty"`
	Outbound string    `json:"outbound,omitempty"` // how far the outbound check is, if one is wanted
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
}

// Exhaustive reports whether every link was followed, so that a page which
// only a sitemap names is truly an orphan.
func (p Position) Exhaustive() bool { return p.Outcome == Complete && !p.DepthCut }

// Restarting reports whether a new round is due, while the levels are still those of the last.
func (p Position) Restarting() bool { return p.Step == StepProbe && p.Levels > 0 }

// Ended reports whether no page or outbound link is left to request.
func (p Position) Ended() bool {
	return p.Outcome != "" && !p.Restarting() && p.Outbound != OutboundPending && p.Step != StepListOutbound && p.Step != StepOutbound
}

// Position returns the crawl's position, which is zero before its first step.
func (d Dir) Position() (p Position, err error) {
	err = Load(d.Path(positionFile), &p)
	return p, err
}

// SetPosition moves the crawl on. The caller holds the lock.
func (d Dir) SetPosition(p Position) error { return Save(d.Path(positionFile), p) }

// Load reads a JSON file into a value. A missing file leaves that as it is.
func Load(path string, into any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s is damaged (%w); restore it, or crawl into a new directory", path, err)
	}
	return nil
}

// Save replaces a JSON file.
func Save(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return durable.WriteFile(path, append(text, '\n'), 0o666)
}
