package refused

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

func Setting(t simt.Thread, x []int) {
	x[0] = limit // want "package variable limit" "make it a constant"
}

var limit = 10

func Uninitialised(t simt.Thread, x []int) {
	x[0] = blank[x[0]] // want "package variable blank" "written as a literal"
}

var blank [4]int

func Assigned(t simt.Thread, x []int) {
	x[0] = assigned[x[0]] // want "package variable assigned" "assigned at tables.go:"
}

var assigned = [4]int{}

func init() { assigned[1]++ }

func AssignedThroughSlice(t simt.Thread, x []int) {
	x[0] = resliced[x[0]] // want "package variable resliced" "tables.go:"
}

var resliced = []int{1, 2}

func init() { resliced[1:][0] = 5 }

func CopiedInto(t simt.Thread, x []int) {
	x[0] = copied[x[0]] // want "package variable copied" "could change it"
}

var copied = [2]int{}

func init() { copy(copied[:], []int{1, 2}) }

func LentToWriter(t simt.Thread, x []int) {
	x[0] = lent[x[0]] // want "package variable lent" "could change it"
}

var lent = []int{1, 2}

func init() { passOn(lent) }

func passOn(x []int) { zeroFirst(x[1:]) }

func zeroFirst[T any](x []T) { x[0] = *new(T) }

func LentToUnregistered(t simt.Thread, x []int) {
	x[0] = opaque[x[0]] // want "package variable opaque" "could change it"
}

var opaque = []int{1, 2}

func init() { hostFill(opaque) }

func ChangedByMethod(t simt.Thread, x []int) {
	x[0] = tally.n // want "package variable tally" "could change it"
}

type counter struct{ n int }

func (c *counter) add() { c.n++ }

var tally = counter{}

func init() { tally.add() }

func ChangedByKernel(t simt.Thread, x []int) {
	row := readOnly[:]
	row[x[0]] = 1 // want "tables are read-only"
}

var readOnly = [2]int{}

func Computed(t simt.Thread, x []float64) {
	x[0] = computed[int(x[0])]
}

var computed = [2]float64{1, sumBelow(3)} // want "elements are computed" "write them as constants"

func sumBelow(n int) (sum float64) {
	for i := range n {
		sum += math.Sqrt(float64(i))
	}
	return sum
}

func Ragged(t simt.Thread, x []int) {
	x[0] = ragged[x[0]][0]
}

var ragged = [][]int{{1}, {2, 3}} // want "element of a package table" "only numbers and bools"
