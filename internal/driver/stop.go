package driver

import (
	"errors"
	"fmt"
	"strconv"
	"syscall"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
)

// Stop says how a run ends that did not finish the crawl. The reason is the
// exit status of the step that ended it, or "signal".
func (c *Crawl) Stop(reason string, terminal bool) error {
	status, _ := strconv.Atoi(reason)
	switch {
	case reason == "signal":
		return cli.Exit(cli.ExitPending, c.unfinished("interrupted"))
	case status > 128:
		return c.unfinished(fmt.Sprintf("a stage was ended by a signal (%v)", syscall.Signal(status-128)))
	case status != cli.ExitPending:
		return cli.Exit(cli.ExitFailed, nil) // the stage has named the cause
	}
	code := cli.ExitPending
	if c.Run.Step {
		code = 0
	}
	if c.Run.Quiet || c.Run.Step && !terminal {
		return cli.Exit(code, nil)
	}
	return cli.Exit(code, c.unfinished("stopped"))
}

func (c *Crawl) unfinished(how string) error {
	where := "while " + doing[c.at.Step]
	switch c.at.Step {
	case crawldir.StepDone:
		return errors.New(how)
	case crawldir.StepOutbound:
		where = "while checking outbound links"
	case crawldir.StepLevel:
		recorded, _ := countLines(c.file(crawldir.Pages), 0)
		where = fmt.Sprintf("in level %d, after %d of its %d URLs", c.level(), recorded.lines, c.quota())
	}
	return fmt.Errorf("%s %s; the crawl is not complete, go on with: crawl -d %s", how, where, cli.ShellWord(string(c.dir)))
}
