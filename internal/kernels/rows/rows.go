package rows

import "github.com/anywarp/anywarp/simt"

// A Word is an element's bits.
type Word interface {
	uint8 | uint16 | uint32 | uint64
}

// A Kind says, at compile time, how rows are described.
type Kind int

// The kinds.
const (
	Single Kind = iota // the whole sequence is one row
	Even               // all have one length
	Ragged             // a table holds where each starts
)

// Sizes is what a kernel is told of its rows at run time.
type Sizes struct {
	Elements, Count int
	Length          int // of each row, unless they are Ragged
}

// Rows is all of it together.
type Rows struct {
	Kind
	Sizes
	Splits []int32 // Count+1 of them, if Ragged
}

// Start returns the position of a row's first element. Row Count starts at the end.
func (r Rows) Start(row int) int {
	if r.Kind == Ragged {
		return int(r.Splits[row])
	}
	return row * r.Length
}

// At returns the row that holds an element, which is known to be among first to last.
func (r Rows) At(position, first, last int) int {
	if r.Kind != Ragged {
		return position / r.Length
	}
	return first + Search(last-first, func(i int) bool { return r.Start(first+i+1) > position })
}

// Search returns the least i below n for which ok holds, as it does for all above; or n.
func Search[I int | int32](n I, ok func(I) bool) I {
	var low I
	for low < n {
		if middle := (low + n) >> 1; ok(middle) {
			n = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// batch is how many rows a thread has in flight at once.
const batch = 8

// Visit shares the rows from first up to end among the threads of a block.
func (r Rows) Visit(t simt.Thread, first, end int, visit func(row, start, end int)) {
	for base := first + t.Index(); base < end; base += batch * t.BlockSize() {
		var starts, ends [batch]int
		for i := range batch {
			row := min(base+i*t.BlockSize(), end-1)
			starts[i], ends[i] = r.Start(row), r.Start(row+1)
		}
		for i := range batch {
			if row := base + i*t.BlockSize(); row < end {
				visit(row, starts[i], ends[i])
			}
		}
	}
}
