package driver

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
)

const (
	redraw     = 250 * time.Millisecond
	rateWindow = 20 * time.Second
)

var doing = map[string]string{
	crawldir.StepProbe:        "trying the start URL",
	crawldir.StepSeed:         "starting",
	crawldir.StepRelease:      "releasing held URLs",
	crawldir.StepSitemaps:     "reading the site's sitemaps",
	crawldir.StepListOutbound: "listing outbound links",
	crawldir.StepList:         "writing urls.txt and the sitemap",
	crawldir.StepReport:       "writing the reports",
}

// A meter follows the file that the current step appends to.
type meter struct {
	path    string
	done    tally
	total   int
	fetched int // in this run, over all levels
	samples []sample
}

type sample struct {
	at      time.Time
	fetched int
}

// ShowProgress keeps one line of a terminal up to date, until the script ends.
// It only reads the directory, so it cannot disturb the crawl.
func (c *Crawl) ShowProgress(ctx context.Context, terminal io.Writer, width func() int) {
	var m meter
	tick := time.NewTicker(redraw)
	defer tick.Stop()
	for script := os.Getppid(); !c.Run.Quiet && os.Getppid() == script; {
		if at, err := c.dir.Position(); err == nil && at.Step != crawldir.StepDone {
			c.at = at
			_, _ = fmt.Fprintf(terminal, "%s%.*s", cli.ClearLine, width()-1, c.progress(&m, time.Now()))
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (c *Crawl) progress(m *meter, now time.Time) string {
	switch c.at.Step {
	case crawldir.StepLevel:
		m.follow(c.file(crawldir.Pages), now, c.quota)
		return fmt.Sprintf("level %d: %s", c.level(), m)
	case crawldir.StepOutbound:
		m.follow(c.dir.Path(crawldir.Outbound, crawldir.Pages), now, func() int {
			frontier, _ := countLines(c.dir.Path(crawldir.Outbound, crawldir.Frontier), 0)
			return frontier.lines
		})
		return fmt.Sprintf("outbound links: %s", m)
	}
	return doing[c.at.Step]
}

func (m *meter) follow(path string, now time.Time, total func() int) {
	if path != m.path {
		m.path, m.done, m.total = path, tally{}, total()
	}
	more, _ := countLines(path, m.done.end) // on an error, the line stands still
	m.done = tally{lines: m.done.lines + more.lines, errors: m.done.errors + more.errors, end: more.end}
	m.fetched += more.lines
	m.samples = append(m.samples, sample{now, m.fetched})
	for now.Sub(m.samples[0].at) > rateWindow {
		m.samples = m.samples[1:]
	}
}

func (m *meter) String() string {
	done := min(m.done.lines, m.total) // redirects of outbound links add records
	line := fmt.Sprintf("%s of %s", humanize.Comma(int64(done)), humanize.Comma(int64(m.total)))
	first, last := m.samples[0], m.samples[len(m.samples)-1]
	if last.fetched == first.fetched {
		return fmt.Sprintf("%s, %d errors", line, m.done.errors)
	}
	rate := float64(last.fetched-first.fetched) / last.at.Sub(first.at).Seconds()
	left := time.Duration(float64(m.total-done)/rate) * time.Second
	return fmt.Sprintf("%s, %.1f pages/s, %d errors, %s left", line, rate, m.done.errors, left)
}
