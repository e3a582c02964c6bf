package result

import (
	"os"

	"pipecrawl/internal/store/crawldir"
)

// Rounds are the results of several rounds: those of one crawl, the newest first, or of several crawls.
type Rounds []*Result

// Earlier opens the results of the rounds that a crawl directory has kept.
func Earlier(dir crawldir.Dir) (all Rounds, err error) {
	rounds, err := dir.Rounds()
	if err != nil {
		return nil, err
	}
	for _, round := range rounds {
		r, err := Kept(dir, round)
		if err != nil {
			all.Close()
			return nil, err
		}
		if r != nil {
			all = append(all, r)
		}
	}
	return all, nil
}

// Kept opens the result of one of a crawl's earlier rounds, or returns nil if it has none.
func Kept(crawl, round crawldir.Dir) (*Result, error) {
	if r, err := open(crawl, round); r != nil || err != nil || !hasSnapshot(round) {
		return r, err
	}
	r, err := temporary(crawl, ofSnapshot(round))
	if err == nil {
		r.Round = round
	}
	return r, err
}

// Close closes them all.
func (all Rounds) Close() {
	for _, r := range all {
		r.Close()
	}
}

// OfDirectories returns the results of the crawl directories among paths, and the other paths.
func OfDirectories(paths []string, spent OpenSpent) (all Rounds, others []string, _ error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			others = append(others, path)
			continue
		}
		var r *Result
		crawl, err := crawldir.Read(path)
		if err == nil {
			r, err = Of(crawl, spent)
		}
		if err != nil {
			all.Close()
			return nil, nil, err
		}
		all = append(all, r)
	}
	return all, others, nil
}
