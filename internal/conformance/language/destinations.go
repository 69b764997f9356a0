package language

import (
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

const faultyAssignments = 6

// misassign sets row[0] and row[1] in the statement that faults, and never row[2].
func misassign(t simt.Thread, form int, rows [][3]int) {
	for i := range t.Each(len(rows)) {
		row, far := &rows[i], i+100
		mark := func(at int) int {
			row[at] = 1
			return 1
		}
		var nowhere *struct{ cells [2]int }
		switch slice := row[:]; form {
		case 0:
			slice[far] = mark(0) + mark(1)
		case 1:
			row[0], row[far], row[2] = 1, mark(1), 1
		case 2:
			row[0], rows[far][mark(1)], row[2] = 1, 1, 1
		case 3:
			row[0], nowhere.cells[0], row[2] = 1, mark(1), 1
		case 4:
			row[0], row[1], *nowhere = 1, 1, struct{ cells [2]int }{}
		case 5:
			slice[far] += mark(0) + mark(1)
		}
	}
}

// destinationsFaultLast checks that an assignment to a place that is not there
// first makes its calls, and the assignments to the left of that place.
func destinationsFaultLast(t check.T, q *device.Queue) {
	for form := range faultyAssignments {
		rows := check.Upload(t, q, make([]int, 3), 1, 3)
		launch(t, q, misassign, 1, form, rows)
		check.Fails(t, q.Wait(), "destinations.go")
		launch(t, q, misassign, 1, -1, rows) // lets the array be read again
		if got := check.Download(t, rows); !slices.Equal(got, []int{1, 1, 0}) {
			t.Errorf("case %d left %v, want [1 1 0]", form, got)
		}
	}
}
