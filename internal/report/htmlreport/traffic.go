package htmlreport

import (
	"maps"
	"slices"

	"pipecrawl/internal/report/traffic"
)

// visitors is the section on the access logs.
type visitors struct {
	*traffic.Traffic
	Days        []day
	Legend      []bar
	Top, Wasted chart
}

// A day is the robots' requests on it, with a bar for each kind.
type day struct {
	Date  string
	Count int
	Parts []bar
}

const (
	mostDays   = 31
	mostShares = 10
)

var kindTones = map[string]string{
	traffic.Endless: "c6", traffic.Copy: "c2", traffic.Dead: "c4", traffic.Redirect: "c8", traffic.Forbidden: "c7",
	traffic.Page: "c3", traffic.Asset: "c5", traffic.Unknown: "c0",
}

func (s *site) readVisitors() error {
	t, err := traffic.Saved(s.Crawl)
	if t == nil {
		return err
	}
	s.Visitors = &visitors{Traffic: t,
		Top:    shareChart("Robots", "Requests, by the name that each robot claims", t.Robots()),
		Wasted: shareChart("Where robots waste requests", "Requests for URLs that have nothing of their own, or are forbidden", t.Waste()),
	}
	dates, most, totals := slices.Sorted(maps.Keys(t.Days)), 0, map[string]int{}
	for _, date := range dates[max(0, len(dates)-mostDays):] {
		d := day{Date: date}
		for _, kind := range traffic.Kinds {
			if n := t.Days[date][kind]; n > 0 {
				d.Count, d.Parts = d.Count+n, append(d.Parts, bar{Label: traffic.InWords(kind), Tone: kindTones[kind], Count: n})
				totals[kind] += n
			}
		}
		s.Visitors.Days, most = append(s.Visitors.Days, d), max(most, d.Count)
	}
	for _, d := range s.Visitors.Days {
		for i, part := range d.Parts {
			d.Parts[i].Width = width(float64(part.Count), float64(most))
		}
	}
	for _, kind := range traffic.Kinds {
		if totals[kind] > 0 {
			s.Visitors.Legend = append(s.Visitors.Legend, bar{Label: traffic.InWords(kind), Tone: kindTones[kind], Count: totals[kind]})
		}
	}
	return nil
}

func shareChart(title, caption string, shares []traffic.Share) chart {
	var bars []bar
	for _, share := range shares[:min(len(shares), mostShares)] {
		bars = append(bars, bar{Label: clip(share.Name), Count: share.Requests})
	}
	return newChart(title, caption, bars)
}
