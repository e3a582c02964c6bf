package testsite

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Slow is a site whose pages take 50 to 150 ms, as those of real sites do. Each links to 40 others.
type Slow struct {
	Pages  int
	Random int // the status of Share of all answers, by chance
	Share  float64
	Broken bool // one page in a hundred always answers 500 or 503
	Seed   uint64
	Quick  bool // failures are answered at once

	mu     sync.Mutex
	random *rand.Rand
}

// Ideal is how long the site takes with that many requests always under way.
func (s *Slow) Ideal(requests int) time.Duration {
	return time.Duration(s.Pages) * 100 * time.Millisecond / time.Duration(requests)
}

// Working is how many of the pages can be had.
func (s *Slow) Working() int {
	if s.Broken {
		return s.Pages - s.Pages/100
	}
	return s.Pages
}

func (s *Slow) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi("0" + strings.TrimPrefix(r.URL.Path, "/"))
	if err != nil || n >= s.Pages {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	if s.random == nil {
		s.random = rand.New(rand.NewPCG(1+s.Seed, 2))
	}
	takes, unlucky := 50*time.Millisecond+time.Duration(s.random.Int64N(int64(100*time.Millisecond))), s.random.Float64() < s.Share
	s.mu.Unlock()
	unlucky, broken := unlucky && n > 0, s.Broken && n%100 == 99
	if !s.Quick || !unlucky && !broken {
		time.Sleep(takes)
	}
	switch {
	case unlucky:
		w.WriteHeader(s.Random)
	case broken:
		w.WriteHeader([]int{http.StatusInternalServerError, http.StatusServiceUnavailable}[n/100%2])
	default:
		var hrefs []string
		for i := range 40 {
			hrefs = append(hrefs, fmt.Sprint("/", 1+(40*n+i)%(s.Pages-1)))
		}
		WritePage(w, fmt.Sprint("Page ", n), hrefs...)
	}
}
