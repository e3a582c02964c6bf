package sitemap

import "cmp"

// maxHops is how far a canonical is followed, through redirects and further canonicals.
const maxHops = 12

// followCanonicals moves all canonicals on together, one hop for each reading of the pages.
func (s *selection) followCanonicals() error {
	trails, open := newSorter(), 0 // where a trail stands → the page that it started from, and the last on it that could be listed
	defer func() { closeSorter(trails) }()
	err := s.eachPage(func(p *page) error {
		if p.class != classCopy {
			return nil
		}
		open++
		return trails.Add([]byte(p.next), join(p.url, ""))
	})
	for hop := 1; err == nil && open > 0; hop++ {
		pages, further := seekIn(s.pages), newSorter()
		open = 0
		err = trails.Each(func(key, value []byte) error {
			at, fields := string(key), split(value)
			start := fields[0]
			next, instead := advance(start, fields[1], at, decodePage(at, pages.all(at)))
			switch {
			case next != "" && hop < maxHops:
				open++
				return further.Add([]byte(next), join(start, instead))
			case instead != "":
				return s.canonicals.Add([]byte(start), []byte(instead))
			}
			return nil
		})
		closeSorter(trails)
		trails, err = further, cmp.Or(err, pages.Err())
	}
	return err
}

// advance takes one step along the trail of start's canonical, which has come
// to the page p at a URL. It returns where the trail goes on, if it does, and
// what stands for start so far. If nothing does in the end, start is listed.
func advance(start, last, at string, p *page) (next, instead string) {
	switch {
	case at == start:
		return "", ""
	case p == nil || p.class == classUnknown:
		if last == "" && !sameButForOrigin(at, start) {
			return "", at
		}
		return "", last
	case p.class >= classCopy:
		return p.next, at
	}
	return p.next, last
}
