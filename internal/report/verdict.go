package report

import "pipecrawl/internal/verdict"

// The names of package verdict, for callers that have not moved yet.
const (
	OK       = verdict.OK
	Redirect = verdict.Redirect
	Dead     = verdict.Dead
	Refused  = verdict.Refused
)

// The functions of package verdict, for callers that have not moved yet.
var (
	Judge   = verdict.Of
	Listed  = verdict.Listed
	Answer  = verdict.Answer
	Skipped = verdict.Skipped
)
