package htmlreport

import (
	"cmp"
	"slices"
)

// A claim is a list that wants a part of the file.
type claim struct {
	entries int
	weight  int
	fill    func(room int) (used int, err error) // may go over by one entry
}

// share divides room by weight. Short lists go first, so that what they do not use goes to the long ones.
func share(room int, claims []claim) error {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.entries*b.weight, b.entries*a.weight) })
	weights := 0
	for _, c := range claims {
		weights += c.weight
	}
	for _, c := range claims {
		used, err := c.fill(room * c.weight / weights)
		if err != nil {
			return err
		}
		room, weights = room-used, weights-c.weight
	}
	return nil
}
