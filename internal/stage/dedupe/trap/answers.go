package trap

import (
	"math"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
)

// A reply is what the site gave for a made-up URL.
type reply struct {
	record.Record
	links []string
}

// isErrorPage reports whether the reply's links are only suggestions. A link beyond a made-up
// number never is, and a search may say "not found" on every page.
func (r *reply) isErrorPage(of *shape) bool {
	numbered := stepsBack(r.From, r.URL, r.From)
	return same.SaysError(&r.Record) && !numbered && !of.Fullest.SaysError
}

// Hear takes the records of all made-up URLs so far, and their links. Call it first.
func (g *Gate) Hear(pages, links *record.Reader) error {
	err := pages.Each(func(page *record.Record) error {
		g.replies[page.URL] = &reply{Record: *page}
		return nil
	})
	if err != nil {
		return err
	}
	return links.Each(func(link *record.Record) error {
		if r := g.replies[link.From]; r != nil && link.Followed() && !link.CheckedOnly() && link.URL != link.From {
			r.links = append(r.links, link.URL)
		}
		return nil
	})
}

// ask makes up URLs for each shape that has grown enough, and notes those that have no reply yet.
func (g *Gate) ask() {
	for _, s := range g.Shapes {
		growth := g.growth[s]
		if growth == nil || g.Budget == 0 || !g.Asking || s.answer == endless || s.Gave < askAgain*s.AskedAt {
			continue
		}
		inEndless := g.patternOf(s).Proof != ""
		for id := range s.From {
			inEndless = inEndless || g.Shapes[id].answer == endless
		}
		idling := growth.fromAlike > 0 && max(s.Idle+growth.fromAlike, g.lengthened) > mostIdle || s.Idle >= mostIdle
		if !inEndless && !idling && s.Gave <= min(askAfter, g.Budget) {
			continue
		}
		s.Asked, s.AskedAt = makeUp(growth.page, growth.link, s.dated(), s.AskedAt), s.Gave
		for _, url := range s.Asked {
			if g.replies[url] == nil {
				g.replies[url] = new(reply) // another shape may make up the same
				g.questions = append(g.questions, record.Record{URL: url, From: growth.page})
			}
		}
	}
}

// Questions visits the made-up URLs that have no reply. Once they have, the batch should be run again.
func (g *Gate) Questions(visit func(*record.Record) error) error {
	for i := range g.questions {
		if err := visit(&g.questions[i]); err != nil {
			return err
		}
	}
	return nil
}

// formPatterns reads each shape's replies, and joins an endless shape with those that they lead to.
func (g *Gate) formPatterns() {
	leads := map[*shape][]*shape{}
	for _, s := range g.Shapes {
		s.Leader, s.Pattern = s.id, &pattern{Name: s.Name, shapes: []*shape{s}}
		leads[s] = g.readReplies(s)
	}
	nesting := map[string]*shape{} // by MadeUpCore: a path that nests has a shape for each depth
	for _, s := range g.Shapes {
		if first := nesting[s.MadeUpCore]; s.nests && first != nil {
			leads[s] = append(leads[s], first)
		} else if s.nests {
			nesting[s.MadeUpCore] = s
		}
		if parent := g.named[s.Parent]; parent != nil && parent.nests {
			leads[parent] = append(leads[parent], s)
		}
	}
	for _, s := range g.Shapes {
		for _, to := range leads[s] {
			if s.answer == endless && to.answer != finite && to.Leader != s.Leader {
				g.join(g.Shapes[s.Leader], g.Shapes[to.Leader])
			}
		}
	}
}

func (g *Gate) join(leader, other *shape) {
	if other.Pattern.Proof != "" && other.Gave > leader.Gave {
		leader, other = other, leader
	}
	for _, s := range other.Pattern.shapes {
		s.Leader = leader.id
	}
	leader.Pattern.shapes = append(leader.Pattern.shapes, other.Pattern.shapes...)
	other.Pattern = nil
}

// readReplies sets a shape's answer and proof. It returns the shapes of the links that the site made up too.
func (g *Gate) readReplies(s *shape) (leads []*shape) {
	var pages []*reply
	onPages := map[string]int{} // a link that several have belongs to a menu
	for _, url := range s.Asked {
		if r := g.replies[url]; r != nil && r.Status != 0 {
			s.Answered = true
			if r.OK() && !r.Redirect() && !r.isErrorPage(s) {
				pages = append(pages, r)
				for _, link := range r.links {
					onPages[link]++
				}
			}
		}
	}
	if s.answer = unasked; s.Answered {
		s.answer = finite
	}
	invented := inventedWords(pages, s.dated())
	// A wiki's page for an unknown title links to its own history and editor, and is no trap.
	suspect := 2*s.Alike > s.Pages || invented > 0
	for _, r := range pages {
		longer := 0 // one such link may lead to an item's reviews
		for _, link := range r.links {
			if onPages[link] > 1 || stepsBack(r.From, r.URL, link) {
				continue
			}
			to := g.named[g.placed(link)]
			if to != nil {
				leads = append(leads, to)
			}
			returns := to != nil && s.From[to.id] > 0
			longer += count(grows(r.URL, link))
			another := to == s && (s.dated() || !isView(r.From, r.URL, link))
			onward := another || suspect && (returns && to != s || longer > 1)
			if s.answer != endless && onward {
				s.MadeUpCore, s.nests = r.CoreHash, extends(r.URL, link) && !strings.Contains(link, "?")
				s.answer, s.Pattern.Proof, s.Pattern.Invented = endless, r.URL, invented
			}
		}
	}
	return leads
}

// grows is extends, but for the branches of a numbered tree, which may be served for any number.
func grows(madeUp, link string) bool {
	added := strings.Trim(strings.TrimPrefix(link, madeUp), "/0123456789")
	return extends(madeUp, link) && added != ""
}

// inventedWords is pattern.Invented. Made-up pages that differ show that the site
// writes new text for any URL, or in a calendar that it spells out the date.
func inventedWords(pages []*reply, dated bool) int {
	words, differ := 0, false
	for _, r := range pages {
		words, differ = max(words, r.Words), differ || r.CoreHash != pages[0].CoreHash
	}
	switch {
	case !differ:
		return 0
	case dated:
		return words
	}
	return math.MaxInt
}
