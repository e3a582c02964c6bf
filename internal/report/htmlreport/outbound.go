package htmlreport

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

// outbound is what a site links to.
type outbound struct {
	References, URLs, Domains int
	OfTemplate, Nofollow      int // references
	Sitewide                  int // of the template's, those whose URL is on at least SitewidePages
	SitewidePages             int

	Editorial, Template []domain
}

// A domain is a row of one of the two lists, with its references of that list's kind.
type domain struct {
	Name                 string
	References, Nofollow int
	Width                float64
	URLs                 []linked // the first of them
}

type linked struct {
	URL   string
	Pages int
}

func (o *outbound) readTotals(ctx context.Context, db *crawldb.DB) error {
	return db.Row(ctx, `SELECT sum(refs), sum(urls), count(*), sum(template), sum(sitewide), sum(nofollow), (SELECT sitewide_pages FROM crawls) FROM external_domains`,
		&o.References, &o.URLs, &o.Domains, &o.OfTemplate, &o.Sitewide, &o.Nofollow, &o.SitewidePages)
}

func (o *outbound) readLists(ctx context.Context, db *crawldb.DB) (err error) {
	if o.Editorial, err = topDomains(ctx, db, "editorial", 15); err == nil {
		o.Template, err = topDomains(ctx, db, "template", 10)
	}
	return err
}

func topDomains(ctx context.Context, db *crawldb.DB, column string, most int) ([]domain, error) {
	q := fmt.Sprintf("SELECT domain, %s, %[1]s_nofollow FROM external_domains WHERE %[1]s ORDER BY 2 DESC, 1 LIMIT ?", column)
	top, err := crawldb.All(ctx, db, crawldb.Q(q, most), func(d *domain) []any { return []any{&d.Name, &d.References, &d.Nofollow} })
	for i := 0; i < len(top) && err == nil; i++ {
		top[i].Width = width(float64(top[i].References), float64(top[0].References))
		// Of a large domain it takes the most linked among the first, and of any those of the list's kind first.
		urls := crawldb.Q(`SELECT url, inlinks FROM (SELECT u.* FROM domain d CROSS JOIN url u ON u.id BETWEEN d.first_url AND d.last_url AND u.domain = d.id
			WHERE d.domain = ? LIMIT 5000) ORDER BY (template IS 1) = ? DESC, inlinks DESC, url LIMIT 25`, top[i].Name, column == "template")
		top[i].URLs, err = crawldb.All(ctx, db, urls, func(l *linked) []any { return []any{&l.URL, &l.Pages} })
	}
	return top, err
}

// OfEditorial is how many references are not the template's.
func (o outbound) OfEditorial() int { return o.References - o.OfTemplate }

// A labelledRatio is a ratio of outbound references to internal URLs.
type labelledRatio struct {
	Label string
	Ratio float64
	Own   bool
	Width float64
}

// published are the ratios that one published crawl of several sites found.
var published = []labelledRatio{
	{Label: "Entertainment", Ratio: 146},
	{Label: "Gaming, press releases", Ratio: 21},
	{Label: "News", Ratio: 16},
	{Label: "Government", Ratio: 1.9},
	{Label: "Education", Ratio: 0.6},
}

// Scale puts the site among the published ratios, on a logarithmic scale.
func (s *site) Scale() []labelledRatio {
	scale := append([]labelledRatio{{Label: "This site", Ratio: s.Ratio(), Own: true}}, published...)
	slices.SortStableFunc(scale, func(a, b labelledRatio) int { return cmp.Compare(b.Ratio, a.Ratio) })
	for i, y := range scale {
		scale[i].Width = width(math.Log1p(y.Ratio), math.Log1p(scale[0].Ratio))
	}
	return scale
}

// Figure is the ratio as it was published, without added decimals.
func (y labelledRatio) Figure() string {
	if y.Own {
		return report.Ratio(y.Ratio)
	}
	return fmt.Sprint(y.Ratio)
}

// RatioInWords says what the ratio means.
func (s *site) RatioInWords() string {
	const linksOut = "The site links out %s: %s links to other domains for each URL of its own."
	switch ratio := s.Ratio(); {
	case ratio == 0:
		return "The site does not link to any other domain."
	case ratio < 0.5:
		return fmt.Sprintf("The site has one link to another domain for about every %s URLs of its own.", report.Number(int(1/ratio+0.5)))
	case ratio < 5:
		return fmt.Sprintf(linksOut, "moderately", report.Ratio(ratio))
	case ratio < 50:
		return fmt.Sprintf(linksOut, "freely", report.Ratio(ratio))
	default:
		return fmt.Sprintf(linksOut, "heavily", report.Ratio(ratio))
	}
}
