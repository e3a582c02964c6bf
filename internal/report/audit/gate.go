package audit

import (
	"context"
	"fmt"
	"slices"
)

// A Gate says which findings fail a build.
type Gate struct {
	Severity  string // the least that fails; with any other word none does
	MinRounds int
}

func (g Gate) fails(severity string, rounds int) bool {
	return slices.Index(Severities, severity) <= slices.Index(Severities, g.Severity) && rounds >= g.MinRounds
}

// Failing returns how many findings fail the gate, and how many more will if they last for MinRounds.
func (a *Audit) Failing(ctx context.Context, g Gate) (now, later int, err error) {
	for _, r := range a.Results {
		if r.Count == 0 || !g.fails(r.Severity, g.MinRounds) {
			continue
		}
		var n int
		q := fmt.Sprintf("SELECT count(*) FROM %s WHERE rowid >= %d AND rowid < %d AND rounds >= %d", a.table, r.First, r.First+r.Count, g.MinRounds)
		if err := a.db.Row(ctx, q, &n); err != nil {
			return 0, 0, err
		}
		now, later = now+n, later+r.Count-n
	}
	return now, later, nil
}
