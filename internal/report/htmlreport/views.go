package htmlreport

import (
	"context"
	"encoding/json"
	"errors"
	"html/template"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/crawldir"
)

// A view is what the script shows of one page, besides its row in the table. Its lists hold the first entries.
type view struct {
	URL      string      `json:"url"`
	Facts    [][2]string `json:"facts"`
	Findings [][3]string `json:"findings"` // check, detail, target
	In       []string    `json:"in"`
	Out      []string    `json:"out"`
	Found    int         `json:"found"`
	Links    int         `json:"links"`

	level int
}

const (
	leastView    = 900       // bytes
	bytesPerLink = 100       // one in and one out
	mostLinks    = 500       // in each list
	mostRead     = 1_000_000 // link records, so that a large site's report is not slowed by its views
)

// fillViews writes the views of the URLs nearest to the start, and returns the bytes used.
func (s *site) fillViews(ctx context.Context, db *crawldb.DB, room int) (int, error) {
	count := min(s.Table.Of, room/leastView+1)
	most := min(room/max(count, 1)/bytesPerLink, mostLinks)
	views, byURL, err := s.readViews(ctx, db, count, most)
	if err != nil || len(views) == 0 {
		return 0, err
	}
	err = s.Audit.EachAt(ctx, count, func(f *audit.Finding) {
		if v := byURL[f.URL]; v != nil {
			if v.Found++; len(v.Findings) < most {
				v.Findings = append(v.Findings, [3]string{f.Check, s.Sentence(f.Detail), s.inView(f.Target)})
			}
		}
	})
	if err := errors.Join(err, s.readLinksOut(views, byURL, most)); err != nil {
		return 0, err
	}
	var lines []byte
	for _, v := range views {
		line, _ := json.Marshal(v) // texts and numbers; it escapes "<" and "&"
		if len(lines)+len(line) < room {
			lines = append(append(lines, line...), '\n')
		}
	}
	s.Table.Views = template.HTML(lines)
	return len(lines), nil
}

// inView spells a URL as the table does.
func (s *site) inView(url string) string { return clip(s.short(url)) }

func (s *site) readViews(ctx context.Context, db *crawldb.DB, count, most int) (views []*view, byURL map[string]*view, _ error) {
	names := []string{"Description", "Main heading", "Canonical", "Language", "Type", "Size", "Time", "Left out of the sitemap as"}
	var url, in string
	var level, links int
	facts := make([]string, len(names))
	into := []any{&url, &level, &links, &in}
	for i := range facts {
		into = append(into, &facts[i])
	}
	q := crawldb.Q(`SELECT url, level, links, (SELECT group_concat(url, ' ') FROM (
			SELECT s.url FROM link l CROSS JOIN url s ON s.id = l.source WHERE l.target = p.id AND l.source <> p.id LIMIT ?)),
		description, h1, canonical, lang, type, iif(bytes, format('%,d bytes', bytes), NULL), ms || ' ms', left_out
		FROM pages p WHERE id IN (SELECT id FROM page ORDER BY depth, id LIMIT ?) ORDER BY depth, id`, most, count)
	byURL = map[string]*view{}
	err := db.Each(ctx, q, into, func() error {
		v := &view{URL: s.inView(url), Links: links, level: level}
		for i, fact := range facts {
			if fact != "" {
				v.Facts = append(v.Facts, [2]string{names[i], s.Sentence(fact)})
			}
		}
		for from := range strings.FieldsSeq(in) {
			v.In = append(v.In, s.inView(from))
		}
		views, byURL[url] = append(views, v), v
		return nil
	})
	return views, byURL, err
}

// readLinksOut reads the levels, since the database has no index by source. The views' pages are in the first ones.
func (s *site) readLinksOut(views []*view, byURL map[string]*view, most int) error {
	last, read := 0, 0
	for _, v := range views {
		last = max(last, v.level)
	}
	err := s.Each(crawldir.Links, func(level int, links *record.Reader) error {
		return links.EachLink(func(link *record.Record) error {
			if read++; level > last || read > mostRead {
				return errFull
			}
			if v := byURL[link.From]; v != nil && len(v.Out) < most {
				v.Out = append(v.Out, strings.Clone(s.inView(link.URL)))
			}
			return nil
		})
	})
	if errors.Is(err, errFull) {
		return nil
	}
	return err
}
