package testsite

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"
)

// A Maze is a site of randomly linked pages, with redirects, dead links and
// outbound links among them, that knows the least depth of each of its URLs.
type Maze struct {
	Latency time.Duration

	links     map[string][]string
	redirects map[string]string
}

// NewMaze returns the maze of that many pages that the seed decides.
func NewMaze(pages int, seed uint64) *Maze {
	m := &Maze{links: map[string][]string{}, redirects: map[string]string{}}
	random := rand.New(rand.NewPCG(seed, 0))
	page := func(n int) string {
		if n == 0 {
			return "/"
		}
		return fmt.Sprintf("/room/%d", n)
	}
	for n := range pages {
		links := []string{"/", page(random.IntN(pages)), fmt.Sprintf("https://site%d.test/%d", n%7, n%40)}
		for child := 4*n + 1; child <= 4*n+4 && child < pages; child++ {
			links = append(links, page(child))
		}
		switch n % 20 {
		case 3:
			moved := fmt.Sprintf("/moved/%d", n)
			m.redirects[moved] = page(random.IntN(pages))
			links = append(links, moved)
		case 7:
			links = append(links, fmt.Sprintf("/gone/%d", n))
		}
		m.links[page(n)] = links
	}
	return m
}

func (m *Maze) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(m.Latency)
	if links, ok := m.links[r.RequestURI]; ok {
		WritePage(w, "Room "+r.RequestURI, links...)
	} else if to, ok := m.redirects[r.RequestURI]; ok {
		http.Redirect(w, r, to, http.StatusMovedPermanently)
	} else {
		http.NotFound(w, r)
	}
}

// Depths returns the least number of hops from "/" to each target that the maze links to.
func (m *Maze) Depths() map[string]int {
	depths := map[string]int{"/": 0}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, to := range append(slices.Clone(m.links[from]), m.redirects[from]) {
			if _, seen := depths[to]; !seen && to != "" && to[0] == '/' {
				depths[to] = depths[from] + 1
				queue = append(queue, to)
			}
		}
	}
	return depths
}

// Chain is a site of that many pages, each of which links only to the next.
func Chain(pages int) Pages {
	site := Pages{"/": Page("Start", "/page/1")}
	for n := 1; n < pages; n++ {
		site[fmt.Sprintf("/page/%d", n)] = Page(fmt.Sprint("Page ", n), fmt.Sprintf("/page/%d", min(n+1, pages-1)))
	}
	return site
}
