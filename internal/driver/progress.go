package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
)

const (
	redraw     = 250 * time.Millisecond
	rateWindow = 20 * time.Second
)

// A meter follows the file that the current step appends to.
type meter struct {
	path                string
	offset              int64
	done, errors, total int
	fetched             int // in this run, over all levels
	samples             []sample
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
			frontier, _ := countLines(c.dir.Path(crawldir.Outbound, crawldir.Frontier))
			return frontier
		})
		return fmt.Sprintf("outbound links: %s", m)
	}
	return c.current().doing
}

func (m *meter) follow(path string, now time.Time, total func() int) {
	if path != m.path {
		*m = meter{path: path, total: total(), fetched: m.fetched, samples: m.samples}
	}
	var page record.Record
	_ = eachLine(path, m.offset, func(line []byte) { // on an error, the line stands still
		m.offset, m.done, m.fetched = m.offset+int64(len(line))+1, m.done+1, m.fetched+1
		if page.Decode(line) == nil && (page.Status >= 400 || page.Error != "") {
			m.errors++
		}
	})
	m.samples = append(m.samples, sample{now, m.fetched})
	for now.Sub(m.samples[0].at) > rateWindow {
		m.samples = m.samples[1:]
	}
}

func (m *meter) String() string {
	done := min(m.done, m.total) // redirects of outbound links add records
	line := fmt.Sprintf("%s of %s", humanize.Comma(int64(done)), humanize.Comma(int64(m.total)))
	first, last := m.samples[0], m.samples[len(m.samples)-1]
	if last.fetched == first.fetched {
		return fmt.Sprintf("%s, %d errors", line, m.errors)
	}
	rate := float64(last.fetched-first.fetched) / last.at.Sub(first.at).Seconds()
	left := time.Duration(float64(m.total-done)/rate) * time.Second
	return fmt.Sprintf("%s, %.1f pages/s, %d errors, %s left", line, rate, m.errors, left)
}

// Unfinished says where a run has ended that did not finish the crawl, and how.
func (c *Crawl) Unfinished(how string) error {
	where := "while " + c.current().doing
	switch c.at.Step {
	case crawldir.StepDone:
		return errors.New(how)
	case crawldir.StepLevel:
		recorded, _ := countLines(c.file(crawldir.Pages))
		where = fmt.Sprintf("in level %d, after %d of its %d URLs", c.level(), recorded, c.quota())
	}
	return fmt.Errorf("%s %s; the crawl is not complete, go on with: %s", how, where, cli.Advice("crawl", "-d", string(c.dir)))
}
