package sitemap

import (
	"pipecrawl/internal/store/sortedset"
)

// sortMemory is small, because several sorts are open at once, and pages must
// not be what makes a large site cost more memory.
const sortMemory = 4 << 20

func newSorter() *sortedset.Sorter { return sortedset.NewSorter(sortMemory, "") }

// closeSorter has no error to give: a sorter holds nothing that lasts.
func closeSorter(s *sortedset.Sorter) { _ = s.Close() }
