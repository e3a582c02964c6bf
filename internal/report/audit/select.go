package audit

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"pipecrawl/internal/report/crawldb"
)

// A Selection says which findings to keep.
type Selection struct {
	Checks   []*Check
	Ignored  []*regexp.Regexp // leave out a finding if one matches its url or target
	Baseline *Baseline        // nil leaves out none
}

// Select drops the other checks and findings from the audit, and returns how many findings the baseline had.
func (a *Audit) Select(ctx context.Context, s Selection) (known int, err error) {
	a.Results = slices.DeleteFunc(a.Results, func(r *Result) bool { return !slices.Contains(s.Checks, r.Check) })
	if len(s.Ignored) == 0 && s.Baseline == nil {
		return 0, nil
	}
	if err := a.db.Exec(ctx, crawldb.Q("CREATE TEMP TABLE kept "+findingColumns+";"+baselineTable)); err != nil {
		return 0, err
	}
	if s.Baseline != nil {
		if err := s.Baseline.load(ctx, a.db); err != nil {
			return 0, err
		}
	}
	const isKnown = "EXISTS (SELECT 1 FROM baseline b WHERE b.name = f.name AND b.url = masked(f.url) AND b.target = masked(f.target))"
	kept := "NOT " + isKnown
	if len(s.Ignored) > 0 {
		kept += " AND NOT matches(:ignored, url) AND NOT matches(:ignored, target)"
	}
	a.table = "kept"
	for _, r := range a.Results {
		rows, n := fmt.Sprintf(" FROM finding f WHERE rowid >= %d AND rowid < %d AND ", r.First, r.First+r.Count), 0
		if err := a.db.Row(ctx, "SELECT count(*)"+rows+isKnown, &n); err != nil {
			return 0, err
		}
		known += n
		if err := a.store(ctx, r, "SELECT *"+rows+kept, sql.Named("ignored", anyOf(s.Ignored))); err != nil {
			return 0, err
		}
	}
	return known, nil
}

// anyOf joins the patterns in their parsed form, in which a \Q cannot quote what follows it.
func anyOf(patterns []*regexp.Regexp) string {
	groups := make([]string, len(patterns))
	for i, re := range patterns {
		parsed, _ := syntax.Parse(re.String(), syntax.Perl) // it has compiled
		groups[i] = "(?:" + parsed.String() + ")"
	}
	return strings.Join(groups, "|")
}
