package pace

// A faults tells dense failures, which are the fault of the whole host,
// from scattered ones, which are due to single pages or to chance.
//
// Each failure adds to two scores, and each good answer takes a little off. The
// quick score passes its limit at three failures in a row or five close together;
// the slow one when more than about one answer in twenty keeps failing.
type faults struct {
	quick, slow int64
	inRow       bool
}

const (
	failureWeight = 100
	inRowWeight   = 50 // on top
	quickDecay    = 12
	slowDecay     = 5
	quickLimit    = 400
	slowLimit     = 1000

	// Until a host has accepted manyAccepted requests, two failures in a row are enough; until fewAccepted, two close together.
	fewAccepted  = 2
	manyAccepted = 12
)

func (f *faults) good() {
	f.quick, f.slow = max(f.quick-quickDecay, 0), max(f.slow-slowDecay, 0)
	f.inRow = false
}

// bad counts a failure of a host that has accepted so many requests since its
// last pause, and reports whether it is one of many.
func (f *faults) bad(accepted int64) bool {
	early := f.quick > 0 && accepted < fewAccepted || f.inRow && accepted < manyAccepted
	f.quick += failureWeight
	if f.inRow {
		f.quick += inRowWeight
	}
	f.quick, f.slow, f.inRow = min(f.quick, quickLimit), min(f.slow+failureWeight, slowLimit), true
	return early || f.quick == quickLimit || f.slow == slowLimit
}
