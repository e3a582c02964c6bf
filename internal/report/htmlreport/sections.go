package htmlreport

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/listing"
)

const (
	mostSections = 100 // in the table
	mostBranches = 12  // in the picture
	mostFolders  = 4   // of each
)

// A section is a row of the table, and a branch of the picture.
type section struct {
	*listing.Section
	Bar     bar
	Largest []bar // of its folders
	Worst   []bar // its findings by check, in the order of "What to fix"; Tone is the check's id
}

// readSections also puts the findings in the order of their effect.
func (s *site) readSections(ctx context.Context, db *crawldb.DB) error {
	all, err := listing.ReadStructure(ctx, s.Crawl, db, s.Audit)
	if err != nil {
		return err
	}
	s.orderFindings(func(f *finding) float64 { return all.Reach[f.ID] })
	s.SectionCount = len(all.Sections)
	for _, counted := range all.Sections[:min(len(all.Sections), mostSections)] {
		pages := func(label string, n int) bar {
			return bar{Label: decoded(label), Count: n, Width: width(float64(n), float64(all.Sections[0].Pages))}
		}
		row := section{Section: counted, Bar: pages(counted.Name, counted.Pages)}
		if counted.Findings[audit.Error] > 0 {
			row.Bar.Tone = audit.Error
		}
		folders := slices.SortedFunc(maps.Keys(counted.Folders), func(a, b string) int { return cmp.Or(counted.Folders[b]-counted.Folders[a], cmp.Compare(a, b)) })
		for _, name := range folders[:min(len(folders), mostFolders)] {
			row.Largest = append(row.Largest, pages(name, counted.Folders[name]))
		}
		for _, f := range s.Findings {
			if n := counted.Checks[f.ID]; n > 0 {
				row.Worst = append(row.Worst, bar{Label: f.Title, Tone: f.ID, Count: n})
			}
		}
		s.Sections = append(s.Sections, row)
	}
	return nil
}

func (s *site) orderFindings(effect func(*finding) float64) {
	slices.SortStableFunc(s.Findings, func(a, b *finding) int {
		return cmp.Or(slices.Index(audit.Severities, a.Severity)-slices.Index(audit.Severities, b.Severity), cmp.Compare(effect(b), effect(a)))
	})
}

// Branches are the sections in the picture.
func (s *site) Branches() []section {
	return slices.DeleteFunc(slices.Clone(s.Sections[:min(len(s.Sections), mostBranches)]), func(row section) bool { return row.Pages == 0 })
}
