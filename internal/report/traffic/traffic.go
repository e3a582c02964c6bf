// Package traffic owns the joining of access logs with a crawl: what each request was for, and what the logs show of the site.
//
// Logs hold personal data and secret URLs. Nothing here keeps an address, and a URL that
// the crawl does not know is kept without the values of its parameters.
package traffic

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/report"
	"pipecrawl/internal/stage/visits"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// A Group is the requests of one robot, or of all other visitors, for one kind of URL in a section.
type Group struct {
	Robot   string `json:"robot,omitempty"`
	Section string `json:"section"`
	Kind    string `json:"kind"`
}

// A Load is what requests cost a server.
type Load struct {
	Requests int `json:"requests"`
	Bytes    int `json:"bytes"`
}

func (l *Load) add(other Load) { l.Requests, l.Bytes = l.Requests+other.Requests, l.Bytes+other.Bytes }

// A Row is a group's load, and its most requests in one second.
type Row struct {
	Group
	Load
	Peak int `json:"peak"`
}

// Traffic is what some logs hold of a crawl's sites.
type Traffic struct {
	Site        string
	First, Last time.Time
	Rows        []Row                     // the most requests first
	Days        map[string]map[string]int // the robots' requests, by date and kind

	Refused, RefusedPeople int // requests of other visitors that got 429 or 503, and their distinct addresses

	Findings []Finding `json:",omitempty"`
	Notes    []string  `json:"-"`
}

// What a log may name without bound is counted together past these.
const (
	mostRobots   = 300
	mostSections = 300 // that the crawl does not have
	mostDays     = 4000
	mostPeople   = 1 << 20
	mostSeconds  = 100_000 // that are counted in memory, before they go to the sorter

	sortMemory  = 16 << 20
	otherRobots = "(other robots)"
)

// Logs say which files to read.
type Logs struct {
	Patterns []string // names or globs
	Stdin    io.Reader
	Findings bool // also look for what the audit reports
}

// Read classes and counts each request in the logs.
func Read(c *report.Crawl, logs Logs) (*Traffic, error) {
	site, err := OpenSite(c)
	if err != nil {
		return nil, err
	}
	n := &counter{
		Traffic: &Traffic{Site: c.Site(), Days: map[string]map[string]int{}},
		groups:  map[Group]int{}, robots: map[string]bool{}, sections: map[string]bool{}, people: map[uint64]bool{},
		seconds: map[second]int{}, sorted: sortedset.NewSorter(sortMemory, c.TempDir()),
	}
	defer func() { _ = n.sorted.Close() }() // only scratch space
	found := newFinder(site)
	defer found.close()
	n.Notes, err = site.Each(logs, func(r *Request) error {
		if logs.Findings {
			return errors.Join(n.count(r), found.note(r))
		}
		return n.count(r)
	})
	if err == nil {
		err = n.finish()
	}
	if err == nil && logs.Findings {
		n.Findings, err = found.findings(n.Traffic)
	}
	return n.Traffic, err
}

// Save keeps the traffic in a crawl's directory, for the audit and the HTML report.
func (t *Traffic) Save(c *report.Crawl) error { return crawldir.Save(c.Path(crawldir.Traffic), t) }

// Saved returns what Save kept, or nil.
func Saved(c *report.Crawl) (t *Traffic, err error) {
	if len(c.Settings.Logs) == 0 {
		return nil, nil
	}
	err = crawldir.Load(c.Path(crawldir.Traffic), &t)
	return t, err
}

// SpansAWeek reports whether the logs are long enough to say that a page is never visited.
// One that was rotated after seven days starts and ends some hours short.
func (t *Traffic) SpansAWeek() bool { return t.Last.Sub(t.First) >= 156*time.Hour }

type second struct {
	row  int
	unix int64
}

type counter struct {
	*Traffic
	groups           map[Group]int // in Rows
	robots, sections map[string]bool
	people           map[uint64]bool
	seconds          map[second]int
	sorted           *sortedset.Sorter // row and second → requests, since logs need not be in order
	today            int64
	kinds            map[string]int // of today
}

var seed = maphash.MakeSeed()

// admit reports whether a set has a name or room for it.
func admit(set map[string]bool, name string, most int) bool {
	if !set[name] && len(set) < most {
		set[strings.Clone(name)] = true
	}
	return set[name]
}

func (n *counter) count(r *Request) error {
	g := Group{r.Robot, r.Section, r.Kind}
	if g.Robot != "" && visits.Purpose(g.Robot) == "" && !admit(n.robots, g.Robot, mostRobots) {
		g.Robot = otherRobots
	}
	if !r.knownSection && !admit(n.sections, g.Section, mostSections) {
		g.Section = "/"
	}
	row, found := n.groups[g]
	if !found {
		g.Section = strings.Clone(g.Section)
		row, n.groups[g], n.Rows = len(n.Rows), len(n.Rows), append(n.Rows, Row{Group: g})
	}
	n.Rows[row].add(Load{1, r.Bytes})
	if n.First.IsZero() || r.At.Before(n.First) {
		n.First = r.At
	}
	if r.At.After(n.Last) {
		n.Last = r.At
	}
	if r.Robot != "" {
		n.day(r.At)[r.Kind]++
	} else if r.Refused() {
		if n.Refused++; len(n.people) < mostPeople {
			n.people[maphash.String(seed, r.Address)] = true
		}
	}
	if n.seconds[second{row, r.At.Unix()}]++; len(n.seconds) < mostSeconds {
		return nil
	}
	return n.spill()
}

func (n *counter) day(at time.Time) map[string]int {
	if day := at.Unix() / 86400; day != n.today || n.kinds == nil {
		date := at.Format(time.DateOnly)
		if n.today, n.kinds = day, n.Days[date]; n.kinds == nil {
			n.kinds = map[string]int{}
		}
		if len(n.Days) < mostDays {
			n.Days[date] = n.kinds
		}
	}
	return n.kinds
}

func (n *counter) spill() error {
	defer clear(n.seconds)
	for s, requests := range n.seconds {
		var key [12]byte
		binary.BigEndian.PutUint32(key[:], uint32(s.row))
		binary.BigEndian.PutUint64(key[4:], uint64(s.unix))
		if err := n.sorted.Add(key[:], binary.AppendUvarint(nil, uint64(requests))); err != nil {
			return err
		}
	}
	return nil
}

func (n *counter) finish() error {
	if err := n.spill(); err != nil {
		return err
	}
	var current [12]byte
	var sum int
	err := n.sorted.Each(func(key, value []byte) error {
		if [12]byte(key) != current {
			current, sum = [12]byte(key), 0
		}
		requests, _ := binary.Uvarint(value)
		sum += int(requests)
		row := &n.Rows[binary.BigEndian.Uint32(key)]
		row.Peak = max(row.Peak, sum)
		return nil
	})
	n.RefusedPeople = len(n.people)
	slices.SortFunc(n.Rows, func(a, b Row) int {
		return cmp.Or(b.Requests-a.Requests, cmp.Compare(fmt.Sprint(a.Group), fmt.Sprint(b.Group)))
	})
	return err
}

// A Share is the load under one name.
type Share struct {
	Name string
	Load
	Wasted int // of its requests
}

// By sums the rows under the names that a function gives them, the most requests first. It leaves out those that get "".
func (t *Traffic) By(name func(Group) string) []Share {
	sums := map[string]Share{}
	for _, row := range t.Rows {
		if key := name(row.Group); key != "" {
			s := sums[key]
			s.Name = key
			if s.add(row.Load); IsWaste(row.Kind) {
				s.Wasted += row.Requests
			}
			sums[key] = s
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b Share) int { return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Name, b.Name)) })
}
