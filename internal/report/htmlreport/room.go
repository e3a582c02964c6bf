package htmlreport

import (
	"cmp"
	"slices"
)

// A cutList is a list that is cut to fit its part of the file.
type cutList struct {
	entries int
	weight  int
	fill    func(room int) (used int, err error) // may go over by one entry
}

// fillLists divides room by weight. Short lists go first, so that what they do not use goes to the long ones.
func fillLists(room int, lists []cutList) error {
	slices.SortStableFunc(lists, func(a, b cutList) int { return cmp.Compare(a.entries*b.weight, b.entries*a.weight) })
	weights := 0
	for _, c := range lists {
		weights += c.weight
	}
	for _, c := range lists {
		used, err := c.fill(room * c.weight / weights)
		if err != nil {
			return err
		}
		room, weights = room-used, weights-c.weight
	}
	return nil
}
