package ragged

import "github.com/anywarp/anywarp/array"

// A survey is what one pass and one wait learn about some indexes.
type survey struct {
	outside, fall int // the first position out of range, and the first below the one before; or none
	rise          int // the greatest step up
	greatest, sum int
}

// surveyors bounds a survey's threads, as each ends with atomics on the same few words.
const surveyors = 1 << 16

func (w *task) survey(values ints, low, high int) survey {
	n, report := values.Size(), temporary(w, got(array.Zeros[uint32](w.q, reportLength)))
	countable(n - 1) // splits are one more than their rows
	must(launch(w.q, surveyValues, min(n, surveyors), values, low, high, report))
	r := got(report.ToSlice())
	position := func(fromEnd uint32) int {
		if fromEnd == 0 {
			return none
		}
		return n - int(fromEnd)
	}
	return survey{
		outside: position(r[fromOutside]), fall: position(r[fromFall]),
		rise: int(r[steepestRise]), greatest: int(r[greatestValue]), sum: int(r[sumHigh])<<32 | int(r[sumLow]),
	}
}

func at(values ints, i int) int { return int(got(values.Slice("?", i).Item())) }

// indexes returns a user's indexes, once it has seen that all are at least low and below end.
func (w *task) indexes(x array.Operand[int32], low, end int) ints {
	indexes := stored(w, list("indexes", x))
	if i := w.survey(indexes, low, end-1).outside; i != none {
		fail("index %d, at position %d, is out of range [%d, %d)", at(indexes, i), i, low, end)
	}
	return indexes
}
