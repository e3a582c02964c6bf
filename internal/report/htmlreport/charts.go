package htmlreport

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
)

// A chart is horizontal bars.
type chart struct {
	Title, Caption string
	Bars           []bar
}

type bar struct {
	Label, Tone string
	Count       int
	Width       float64 // in percent
}

func width(value, most float64) float64 {
	if most <= 0 {
		return 0
	}
	return math.Round(1000*value/most) / 10
}

func newChart(title, caption string, bars []bar) chart {
	most := 0
	for _, b := range bars {
		most = max(most, b.Count)
	}
	for i, b := range bars {
		bars[i].Width = width(float64(b.Count), float64(most))
	}
	return chart{title, caption, bars}
}

func (s *site) readCharts(ctx context.Context, db *crawldb.DB) error {
	depths, err := crawldb.All(ctx, db, crawldb.Q("SELECT depth, count(*) FROM pages WHERE "+crawldb.IsPage+" GROUP BY 1 ORDER BY 1"), (*bin).fields)
	if err != nil {
		return err
	}
	// Pages that took longer than a minute share one bin, which bounds their number.
	times, err := crawldb.All(ctx, db, crawldb.Q("SELECT min(ms, 60000), count(*) FROM page JOIN answer USING (id) WHERE status GROUP BY 1 ORDER BY 1"), (*bin).fields)
	s.Charts = []chart{depthChart(depths), s.statusChart(), timeChart(times)}
	return err
}

type bin struct{ value, count int }

func (b *bin) fields() []any { return []any{&b.value, &b.count} }

const mostBars = 10

func depthChart(depths []bin) chart {
	var bars []bar
	if len(depths) > 0 {
		deepest := depths[len(depths)-1].value
		step := deepest/mostBars + 1
		for low := 0; low <= deepest; low += step {
			b := bar{Label: strconv.Itoa(low)}
			if high := min(low+step-1, deepest); high > low {
				b.Label = fmt.Sprintf("%d–%d", low, high)
			}
			bars = append(bars, b)
		}
		for _, d := range depths {
			bars[d.value/step].Count += d.count
		}
	}
	return newChart("Depth", "Pages by clicks from the start", bars)
}

var tones = map[string]string{verdict.OK: "good", verdict.Dead: audit.Error, verdict.Refused: "unknown", verdict.Redirect: audit.Warning}

func (s *site) statusChart() chart {
	var bars []bar
	shown := s.Statuses.Ranked()
	shown = shown[:min(len(shown), mostBars)]
	rest := s.Statuses.Total()
	for _, status := range slices.Sorted(slices.Values(shown)) {
		judged := verdict.Of(&record.Record{Status: status, Location: "/"})
		bars = append(bars, bar{Label: strconv.Itoa(status), Tone: tones[judged], Count: s.Statuses[status]})
		rest -= s.Statuses[status]
	}
	if rest > 0 {
		bars = append(bars, bar{Label: "other", Tone: "unknown", Count: rest})
	}
	for _, fault := range slices.Sorted(maps.Keys(s.Unanswered)) {
		bars = append(bars, bar{Label: fault, Tone: tones[verdict.Of(&record.Record{Error: fault})], Count: s.Unanswered[fault]})
	}
	return newChart("Status", "All requested URLs by their answer, with images and other files", bars)
}

func timeChart(times []bin) chart {
	limits := []int{50, 100, 250, 500, 1000, 2500}
	bars := []bar{
		{Label: "< 50 ms"}, {Label: "< 100 ms"}, {Label: "< 250 ms"}, {Label: "< 500 ms"}, {Label: "< 1 s"},
		{Label: "< 2.5 s", Tone: audit.Warning}, {Label: "slower", Tone: audit.Error},
	}
	total := 0
	for _, t := range times {
		i, _ := slices.BinarySearch(limits, t.value+1)
		bars[i].Count += t.count
		total += t.count
	}
	caption := fmt.Sprintf("All answers: half within %s ms, 95%% within %s ms",
		report.Number(quantile(times, total, 0.5)), report.Number(quantile(times, total, 0.95)))
	return newChart("Response time", caption, bars)
}

func quantile(bins []bin, total int, share float64) int {
	below := 0
	for _, b := range bins {
		below += b.count
		if float64(below) >= share*float64(total) {
			return max(b.value, 1)
		}
	}
	return 0
}
