package crawldir

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
)

// Rounds returns the earlier rounds that are kept, the newest first. Each has
// its position, options and snapshot. The newest also has its database and,
// until the current round ends, its levels.
func (d Dir) Rounds() (rounds []Dir, err error) {
	entries, err := os.ReadDir(d.Path(Rounds))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Backward(numbers) {
		rounds = append(rounds, Dir(d.Path(Rounds, numbered(n))))
	}
	return rounds, err
}
