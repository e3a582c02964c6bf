package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/folder"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
)

const auditUsage = `report audit - list what to fix on a site, from broken links to titles

Usage: report audit [options] DIR...

Writes a record for each finding: url (the page to fix), check, severity, target
(the other URL), detail, and rounds (how many in a row it has stood). After
crawl --root it also has file and line. Some checks need crawl --audit or
--check-external; standard error names those that could not run.

Exits 75 if a crawl is unfinished, else 4 if a finding is at or above --fail-on
and has stood for --min-rounds. If nothing could be checked, it exits 1.

Examples:
  report audit --format text crawls/example.com
  report audit --check broken-link,broken-fragment --format csv crawls/example.com
  report audit --baseline main.jsonl --format github check`

// An auditor audits one crawl after another.
type auditor struct {
	env       cli.Env
	format    string
	selection audit.Selection
	gate      audit.Gate

	failing    int
	unfinished bool  // some crawl is
	unchecked  error // why nothing was checked in some crawl
}

func runAudit(ctx context.Context, env cli.Env) error {
	a := &auditor{env: env, gate: audit.Gate{MinRounds: 1}}
	env.Flags.StringVar(&a.format, "format", "jsonl", "write as `FORMAT`: "+strings.Join(audit.Formats(), ", "))
	only := env.Flags.StringSlice("check", nil, "run only the checks `ID,...` (see --list)")
	skipped := env.Flags.StringSlice("skip", nil, "leave out the checks `ID,...`")
	patterns := env.Flags.StringArray("ignore", nil, "leave out findings whose url or target matches `RE`, or any line of @FILE (repeatable)")
	baseline := env.Flags.String("baseline", "", "leave out the findings in `FILE`, an earlier output as jsonl or csv")
	env.Flags.StringVar(&a.gate.Severity, "fail-on", audit.Error, "exit 4 for findings of this `SEVERITY` or worse: error, warning, notice or none")
	env.Flags.Var(cli.Count(&a.gate.MinRounds, 1), "min-rounds", "exit 4 only for findings that have stood for `N` rounds in a row")
	list := env.Flags.Bool("list", false, "name every check with its rule, and read no crawl")
	out := outFlag(env, "standard output")
	cli.OptionsFile(env.Flags)

	args, err := env.Parse()
	if err != nil {
		return err
	}
	if env.Flags.Changed("check") && len(*only) == 0 {
		return cli.Usagef("--check needs a check; %s names them", cli.Advice("report", "audit", "--list"))
	}
	if a.selection.Checks, err = chooseChecks(*only, *skipped); err != nil {
		return err
	}
	if *list {
		return output(env, *out, a.listChecks)
	}
	if a.selection.Ignored, err = ignorePatterns(*patterns); err != nil {
		return err
	}
	crawls, err := a.open(args)
	if err != nil {
		return err
	}
	if env.Flags.Changed("baseline") {
		if a.selection.Baseline, err = readBaseline(env, *baseline, *out); err != nil {
			return err
		}
		defer a.selection.Baseline.Close()
	}
	if err := output(env, *out, func(w io.Writer) error { return a.write(ctx, w, crawls) }); err != nil {
		return err
	}
	return a.exit()
}

func chooseChecks(only, skipped []string) ([]*audit.Check, error) {
	for _, ids := range [][]string{only, skipped} {
		for i, id := range ids {
			ids[i] = strings.TrimSpace(id)
			if audit.Named(ids[i]) == nil {
				return nil, cli.Usagef("there is no check %q; %s names them", id, cli.Advice("report", "audit", "--list"))
			}
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(audit.All), func(c *audit.Check) bool {
		return len(only) > 0 && !slices.Contains(only, c.ID) || slices.Contains(skipped, c.ID)
	})
	if len(chosen) == 0 {
		return nil, cli.Usagef("--skip leaves no check to run")
	}
	return chosen, nil
}

func (a *auditor) listChecks(w io.Writer) error {
	for _, c := range a.selection.Checks {
		if _, err := fmt.Fprintf(w, "%-21s  %-7s  %s\n", c.ID, c.Severity, c.Rule); err != nil {
			return err
		}
	}
	return nil
}

// open also refuses flags with which the gate could never fail.
func (a *auditor) open(args []string) ([]*report.Crawl, error) {
	if a.gate.Severity != "none" && !slices.Contains(audit.Severities, a.gate.Severity) {
		return nil, cli.Usagef("--fail-on %q: want error, warning, notice or none", a.gate.Severity)
	}
	_, crawls, err := openArgs(a.env, args)
	for _, c := range crawls {
		if a.gate.MinRounds > 1 && c.Settings.KeepRounds == 0 {
			return nil, cli.Usagef("--min-rounds needs earlier rounds, and %s has --keep-rounds 0", c.Path())
		}
	}
	return crawls, err
}

func readBaseline(env cli.Env, path, out string) (*audit.Baseline, error) {
	name, f := "standard input", env.Stdin
	if path == "" {
		return nil, cli.Usagef("--baseline needs a file")
	} else if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
		defer func() { _ = file.Close() }() // only read from
		name, f = path, file
	}
	if wouldReplace(out, f) {
		return nil, cli.Usagef("--out %s would replace the baseline with only the findings that it lacks; to renew it, leave out --baseline", cli.ShellWord(out))
	}
	return audit.ReadBaseline(name, f)
}

func (a *auditor) write(ctx context.Context, out io.Writer, crawls []*report.Crawl) error {
	w, err := audit.NewWriter(a.format, out)
	if err != nil {
		return err
	}
	for _, c := range crawls {
		if err := crawldb.WithJudged(ctx, c, func(db *crawldb.DB) error { return a.writeCrawl(ctx, w, db, c) }); err != nil {
			return err
		}
	}
	return w.Close()
}

func (a *auditor) writeCrawl(ctx context.Context, w *audit.Writer, db *crawldb.DB, c *report.Crawl) error {
	found, err := audit.Open(ctx, db, c)
	if err != nil {
		return err
	}
	known, err := found.Select(ctx, a.selection)
	if err != nil {
		return err
	}
	if root := c.Settings.Root; root != "" {
		if site, err := folder.Open(root, c.Start, c.Settings.Fallback); err != nil {
			a.env.Warn("findings have no file and line: %v", err)
		} else if err := found.Locate(ctx, root, site.File); err != nil {
			return err
		}
	}
	if err := w.Audit(ctx, found, a.gate); err != nil {
		return err
	}
	failing, later, err := found.Failing(ctx, a.gate)
	a.failing += failing
	a.explain(c, found, known, later)
	return err
}

// explain says on standard error what the findings alone do not.
func (a *auditor) explain(c *report.Crawl, found *audit.Audit, known, later int) {
	dir := cli.ShellWord(c.Path())
	if a.format != "text" { // which says it itself
		for _, sentence := range found.Unseen() {
			a.env.Warn("%s: %s", dir, sentence)
		}
	}
	tally := found.Tally()
	if a.selection.Baseline != nil {
		tally += "; the baseline holds " + report.Number(known) + " more"
	}
	a.env.Warn("%s: %s", dir, tally)
	if later > 0 {
		a.env.Warn("%s: %s for fewer than %d rounds, so --min-rounds lets %s pass",
			dir, report.Count(later, "finding(s) (has|have) stood"), a.gate.MinRounds, report.Inflect(later, "(it|them)"))
		if !found.HasLast {
			a.env.Warn("%s has no findings of an earlier round; keep the directory between runs, and crawl without --no-report", dir)
		}
	}
	if !c.Ended() {
		a.unfinished = true
		a.env.Warn("%s is unfinished; go on with: %s", dir, cli.Advice("crawl", "-d", c.Path()))
	} else if found.Answered == 0 {
		a.unchecked = fmt.Errorf("nothing was checked, since no URL of the site could be read; see: %s", cli.Advice("report", "summary", c.Path()))
	} else if found.Unjudged() != "" {
		a.unchecked = fmt.Errorf("next to nothing was checked, since %s; see: %s", found.Unjudged(), cli.Advice("report", "summary", c.Path()))
	} else if found.LacksOption() {
		a.unchecked = fmt.Errorf("nothing was checked in %s; %s", dir, found.Results[0].NotRun)
	}
}

func (a *auditor) exit() error {
	switch {
	case a.unfinished:
		return cli.Exit(cli.ExitPending, nil)
	case a.failing > 0:
		return cli.Exit(cli.ExitBroken, fmt.Errorf("%s --fail-on %s", report.Count(a.failing, "finding(s) (reaches|reach)"), a.gate.Severity))
	}
	return a.unchecked
}
