package listing

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
)

// A Section is the pages below one of a site's top folders.
type Section struct {
	Name             string
	Pages, Indexable int
	Findings         map[string]int // by severity
	Checks           map[string]int // its findings, by check
	Folders          map[string]int // its pages, by the next folder

	words, times []int
}

// A Structure is a site's sections, and how much of the site each check touches.
type Structure struct {
	Sections []*Section         // the largest first
	Reach    map[string]float64 // by check: the share of the pages, plus their share of the PageRank
}

var sectionColumns = []column[*Section]{
	{name: "section", text: true, value: func(s *Section) any { return s.Name }},
	{name: "pages", text: true, value: func(s *Section) any { return s.Pages }},
	{name: "indexable", text: true, value: func(s *Section) any { return s.Indexable }},
	{name: "errors", text: true, value: func(s *Section) any { return s.Findings[audit.Error] }},
	{name: "warnings", text: true, value: func(s *Section) any { return s.Findings[audit.Warning] }},
	{name: "notices", text: true, value: func(s *Section) any { return s.Findings[audit.Notice] }},
	{name: "median_words", text: true, value: func(s *Section) any { return s.Words() }},
	{name: "median_ms", text: true, value: func(s *Section) any { return s.MS() }},
}

// NewSectionWriter returns a Writer of sections.
func NewSectionWriter(out io.Writer, format string) *Writer[*Section] {
	return newWriter(out, format, sectionColumns, nil)
}

// Words is the median of its pages.
func (s *Section) Words() int { return median(s.words) }

// MS is the median time of its pages.
func (s *Section) MS() int { return median(s.times) }

func median(values []int) int {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// ReadStructure counts each finding in the section of the URL to fix.
func ReadStructure(ctx context.Context, c *report.Crawl, db *crawldb.DB, found *audit.Audit) (*Structure, error) {
	sections := map[string]*Section{}
	sectionOf := func(url string) *Section {
		name := c.Section(url)
		if sections[name] == nil {
			name = strings.Clone(name)
			sections[name] = &Section{Name: name, Findings: map[string]int{}, Checks: map[string]int{}, Folders: map[string]int{}}
		}
		return sections[name]
	}
	type page struct {
		rank  float32
		check *audit.Check // the last that has counted it
	}
	pages := map[string]*page{}
	var url string
	var words, ms int
	var indexable bool
	var rank float64
	q := crawldb.Q("SELECT url, words, ms, indexable, pagerank FROM pages WHERE " + crawldb.IsPage)
	err := db.Each(ctx, q, []any{&url, &words, &ms, &indexable, &rank}, func() error {
		s := sectionOf(url)
		s.Pages, s.words, s.times, pages[url] = s.Pages+1, append(s.words, words), append(s.times, ms), &page{rank: float32(rank)}
		if indexable {
			s.Indexable++
		}
		path, _, _ := strings.Cut(weburl.Target(url), "?")
		if folder, below, _ := strings.Cut(path[len(s.Name):], "/"); below != "" {
			s.Folders[folder+"/"]++
		}
		return nil
	})
	all := &Structure{Reach: map[string]float64{}}
	for i := 0; i < len(found.Results) && err == nil; i++ {
		r := found.Results[i]
		all.Reach[r.ID] = float64(r.Pages) / float64(max(len(pages), 1))
		err = found.EachURL(ctx, r, func(url string) {
			s := sectionOf(url)
			s.Findings[r.Severity]++
			s.Checks[r.ID]++
			if p := pages[url]; p != nil && p.check != r.Check {
				p.check, all.Reach[r.ID] = r.Check, all.Reach[r.ID]+float64(p.rank)
			}
		})
	}
	all.Sections = slices.SortedFunc(maps.Values(sections), func(a, b *Section) int { return cmp.Or(b.Pages-a.Pages, cmp.Compare(a.Name, b.Name)) })
	return all, err
}

// Sections calls visit for each section of a crawl.
func Sections(ctx context.Context, c *report.Crawl, visit func(*Section) error) error {
	return crawldb.WithJudged(ctx, c, func(db *crawldb.DB) error {
		found, err := audit.Open(ctx, db, c)
		if err != nil {
			return err
		}
		all, err := ReadStructure(ctx, c, db, found)
		for i := 0; i < len(all.Sections) && err == nil; i++ {
			err = visit(all.Sections[i])
		}
		return err
	})
}
