package ragged

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
)

// A survey is what one pass and one wait learn about some indexes.
type survey struct {
	outside, fall int // the first position out of range, and the first below the one before; or none
	rise          int // the greatest step up
	greatest, sum int
}

// surveyors bounds a survey's threads, as each ends with atomics on the same few words.
const surveyors = 1 << 16

func (w *task) survey(values ints, low, high int) survey {
	n, report := values.Size(), try.Temporary(w, try.Get(array.Zeros[uint32](w.Queue, reportLength)))
	try.Countable(n - 1) // splits are one more than their rows
	try.Must(try.Launch(w.Queue, surveyValues, min(n, surveyors), values, low, high, report))
	r := try.Get(report.ToSlice())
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

func at(values ints, i int) int { return int(try.Get(values.Slice("?", i).Item())) }

// indexes returns a user's indexes, once it has seen that all are at least low and below end.
func (w *task) indexes(x array.Operand[int32], low, end int) ints {
	indexes := try.Stored(w, list("indexes", x))
	if i := w.survey(indexes, low, end-1).outside; i != none {
		try.Fail("index %d, at position %d, is out of range [%d, %d)", at(indexes, i), i, low, end)
	}
	return indexes
}
