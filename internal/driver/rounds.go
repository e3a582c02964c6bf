package driver

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/result"
	"pipecrawl/internal/result/round"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// sum stands for the start URLs and the values of the options chosen.
func sum(values crawldir.Options, chosen func(option) bool, more ...any) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %v", values[crawldir.Starts], more) // a hash takes every write
	for _, o := range options {
		if chosen(o) && values[o.name] != nil {
			_, _ = fmt.Fprintf(hash, " %s=%q", o.name, values[o.name])
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// scope stands for the options that decide which pages a crawl finds.
func scope(of crawldir.Settings) string {
	return sum(of.Saved, func(o option) bool { return o.change == needsFresh }, of.NoSitemaps)
}

// recipe stands for all that decides what is recorded of a page.
func (c *Crawl) recipe() string {
	more := []any{cli.Version, c.options.KeepBodies, c.options.SignedIn}
	if headers, _ := os.ReadFile(c.dir.Path(crawldir.HeaderList)); len(headers) > 0 { // their saved option is only a switch
		more = append(more, string(headers))
	}
	return sum(c.options.Saved, func(o option) bool { return o.change == needsFresh || o.change == altersPages }, more...)
}

// setAside begins to keep the current round, while the saved options are still
// its own. One that is unfinished or damaged is not kept.
func (c *Crawl) setAside(saved crawldir.Settings) error {
	if err := c.dir.DropAside(); err != nil || c.at.Step != crawldir.StepDone || c.options.KeepRounds == 0 {
		return err
	}
	err := c.dir.CheckLevels(c.at)
	if err == nil {
		err = c.writeSnapshot(saved)
	}
	if err != nil {
		c.say("the last round is not kept: %v", err)
		return nil
	}
	return c.dir.SetAside(c.at, saved)
}

func (c *Crawl) writeSnapshot(values crawldir.Settings) error {
	crawl, err := crawldir.Read(string(c.dir))
	if err != nil {
		return err
	}
	return result.Write(crawl, scope(values), trap.OpenSpent)
}

// reuse says what a round that starts at those URLs takes over from the last one.
func (c *Crawl) reuse(sites []string) string {
	if c.dir.IsSetAside() && c.options.KeepRounds > 0 && !c.options.Offline() && c.at.Recipe == c.recipe() && slices.Equal(c.at.Sites, sites) {
		return c.at.Reuse
	}
	if c.at.Reuse == crawldir.ReuseGood && c.at.Levels > 0 && !c.options.Offline() {
		c.say("every page is requested, since no round with the same options and version is kept")
	}
	return ""
}

// prepareSeed puts the last round away and lists the URLs of level 0.
func (c *Crawl) prepareSeed(*Plan) error {
	scripts := filepath.Join(crawldir.State, hoststate.ScriptCache) // the site may have been deployed since
	if err := errors.Join(c.dir.ClearRound(), c.dir.Remove(scripts)); err != nil {
		return err
	}
	if err := c.indexLastRound(); err != nil {
		return err
	}
	if err := durable.WriteFile(c.dir.Path(crawldir.Sites), asLines(c.at.Sites), 0o666); err != nil {
		return err
	}
	return c.writeInput(func(w io.Writer) error {
		if _, err := w.Write(asLines(c.at.Sites)); err != nil {
			return err
		}
		return copyLines(w, c.dir.Path(crawldir.SeedList), -1)
	})
}

// indexLastRound goes on without an index if it cannot make one: that costs only requests.
func (c *Crawl) indexLastRound() error {
	last := c.lastRound()
	if c.at.Reuse == "" || last == "" {
		return nil
	}
	old, err := crawldir.Read(string(last))
	if err == nil {
		err = round.Index(old, c.dir.Path(crawldir.LastRound))
	}
	if err != nil {
		c.say("every page is requested, since the last round cannot be read: %v", err)
		return c.dir.Remove(crawldir.LastRound)
	}
	return nil
}

// lastRound returns the newest earlier round, if it still has its levels.
func (c *Crawl) lastRound() crawldir.Dir {
	rounds, _ := c.dir.Rounds() // else there is none
	if len(rounds) == 0 || crawldir.Stored(rounds[0].Path(crawldir.Levels)) == "" {
		return ""
	}
	return rounds[0]
}

// offerLastRound lets the tools look up the last round's pages.
func (c *Crawl) offerLastRound(plan *Plan, tools tool) {
	if index := c.dir.Path(crawldir.LastRound); c.at.Reuse != "" && crawldir.Stored(index) != "" {
		plan.add(tools, "last", index)
		plan.add(toFetch, "retry-failed", c.at.Reuse == crawldir.ReuseGood)
	}
}

// wantsLastDatabase is for `report audit --min-rounds`, which reads the last round's findings from there.
func (c *Crawl) wantsLastDatabase() bool {
	if !c.options.Audit && !c.options.CheckExternal && !c.options.Rebuilt() {
		return false
	}
	last := c.lastRound()
	return last != "" && crawldir.Stored(last.Path(crawldir.Database)) == ""
}

func (c *Crawl) prepareLastDatabase(plan *Plan) error {
	plan.input = string(c.lastRound())
	return nil
}
