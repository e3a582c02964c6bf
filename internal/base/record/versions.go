package record

import "slices"

// FactsVersion is the version of the facts that extract records. Raise it when a fact that is
// compared or checked is added or gets another definition, and name the fact in definedIn.
const FactsVersion = 3

// definedIn lists the versions in which a fact was added and then redefined. Any other fact has always been what it is.
var definedIn = map[string][]int{
	"noindex":   {0, 3},
	"canonical": {0, 3},
	"refresh":   {0, 3},
	"h1":        {2, 3},
	"words":     {2, 3},
	"ids":       {2},
	"main_hash": {2, 3},
	"targets":   {3},
	"pictures":  {3},
}

// Records reports whether a version of the facts has that one, so that an empty value means that the page has none.
func Records(version int, fact string) bool {
	return len(definedIn[fact]) == 0 || version >= definedIn[fact][0]
}

// Comparable reports whether a fact has one definition in both records.
func Comparable(fact string, a, b *Record) bool {
	older, newer := min(a.FactsVersion, b.FactsVersion), max(a.FactsVersion, b.FactsVersion)
	return Records(older, fact) && !slices.ContainsFunc(definedIn[fact], func(v int) bool { return older < v && v <= newer })
}
