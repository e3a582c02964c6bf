package pace

// A faults tells dense failures, which are the fault of the whole
// host, from scattered ones, which are single pages' or chance.
//
// Each failure adds to two scores, and each good answer takes a little off. The
// quick score passes its limit at three failures in a row or five close together;
// the slow one when more than about one answer in twenty keeps failing.
type faults struct {
	Quick, Slow int64
	Good        int64 // answers since the host was first asked, up to wellKnown
	InRow       bool
}

const (
	failureWeight = 100
	inRowWeight   = 50 // on top
	quickDecay    = 12
	slowDecay     = 5
	quickLimit    = 400
	slowLimit     = 1000

	// Until a host has given wellKnown good answers, two failures in a row are enough; until leastKnown, one.
	leastKnown = 2
	wellKnown  = 30
)

func (f *faults) good() {
	f.Quick, f.Slow = max(f.Quick-quickDecay, 0), max(f.Slow-slowDecay, 0)
	f.Good, f.InRow = min(f.Good+1, wellKnown), false
}

// bad counts a failure, and reports whether it is one of many.
func (f *faults) bad() bool {
	early := f.Good < leastKnown || f.InRow && f.Good < wellKnown
	if f.Quick += failureWeight; f.InRow {
		f.Quick += inRowWeight
	}
	f.Quick, f.Slow, f.InRow = min(f.Quick, quickLimit), min(f.Slow+failureWeight, slowLimit), true
	return early || f.Quick == quickLimit || f.Slow == slowLimit
}
