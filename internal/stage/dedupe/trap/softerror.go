package trap

import (
	"cmp"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
)

// A sample is one of a shape's pages.
type sample struct {
	URL       string `json:"url"`
	Core      string `json:"core"`
	Words     int    `json:"words"`
	SaysError bool   `json:"error,omitempty"`
	Alike     bool   `json:"alike,omitempty"`
}

// looksMissing tells an error page from an article about errors.
func (s sample) looksMissing() bool { return s.SaysError && s.Words < 4*same.ShortPage }

func (t *texts) keepSample(page sample) {
	old := t.Emptiest
	if old.URL == "" || cmp.Or(count(page.looksMissing())-count(old.looksMissing()), count(page.Alike)-count(old.Alike), old.Words-page.Words) > 0 {
		t.Emptiest = page
	}
	if t.Fullest.URL == "" || t.Fullest.SaysError || !page.SaysError && page.Words > t.Fullest.Words {
		t.Fullest = page
	}
}

// NotFoundQuestions returns made-up URLs for each shape that may have a "not found" page of its own:
// one of its pages says so, or a few are alike or short. From is the page that each was made from.
func (p *Patterns) NotFoundQuestions() (questions []record.Record) {
	for _, s := range p.table.Shapes {
		odd, usual := s.Emptiest, s.Fullest
		short := odd.Words < same.ShortPage && 4*odd.Words*s.Pages < 3*s.Words
		fewAlike := 2*s.Alike <= s.Pages && odd.Core != usual.Core && !s.dated()
		atTop := strings.Count(s.Name, "/") == 1 && !strings.ContainsAny(s.Name, "?#") // the site's own question covers it
		var pages []string
		switch {
		case atTop, p.table.patternOf(s).Proof != "":
		case fewAlike && (odd.looksMissing() || odd.Alike || short):
			pages = []string{odd.URL, usual.URL}
		case odd.looksMissing():
			pages = []string{odd.URL}
		}
		for i, page := range pages {
			if urls := makeUp(page, pages[len(pages)-1-i], false, 0); i < len(urls) {
				questions = append(questions, record.Record{URL: urls[i], From: page})
			}
		}
	}
	return questions
}
