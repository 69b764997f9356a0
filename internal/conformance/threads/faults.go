package threads

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

type mistake int

const (
	noMistake mistake = iota
	loadPastEnd
	storeBeforeStart
	hugeIndex
	localIndex
	tableIndex
	unusedIndex
	sliceEnd
	sliceOrder
	shortSlice
	quotient
	remainder
	shift
	nilLoad
	nilAtomic
	endlessLoop
	inCallee
	lateYield
)

var primes = [...]int32{2, 3, 5, 7}

func element(x []int32, i int) int32 {
	return x[i] // inCallee
}

func heedless(yield func() bool) {
	yield()
	yield()
}

// blunder is given an x of four elements, and four. It marks x[0] before its
// mistake, and x[1] after. A comment names each line that faults.
func blunder(t simt.Thread, m mistake, x []int32, four int) {
	for range t.Each(1) {
		var p *int32
		if four != 4 {
			p = &x[0]
		}
		if m == noMistake {
			return
		}
		x[0] = 1
		switch local := [4]int32{}; m {
		case loadPastEnd:
			x[2] = x[four] // loadPastEnd
		case storeBeforeStart:
			x[3-four] = 1 // storeBeforeStart
		case hugeIndex:
			x[four<<30] = 1 // hugeIndex
		case localIndex:
			local[four]++ // localIndex
		case tableIndex:
			x[2] = primes[uint8(four)] // tableIndex
		case unusedIndex:
			_ = x[four] // unusedIndex
		case sliceEnd:
			clear(x[:four+1]) // sliceEnd
		case sliceOrder:
			clear(x[four:2]) // sliceOrder
		case shortSlice:
			x[2] = [5]int32(x)[0] // shortSlice
		case quotient:
			x[2] = int32(1 / (four - 4)) // quotient
		case remainder:
			x[2] = int32(7 % uint8(four*64)) // remainder
		case shift:
			x[2] = 1 << (3 - four) // shift
		case nilLoad:
			x[2] = *p // nilLoad
		case nilAtomic:
			simt.AtomicAdd(p, 1) // nilAtomic
		case endlessLoop:
			for i := 2; ; i++ {
				x[i] = 0 // endlessLoop
			}
		case inCallee:
			x[2] = element(x, four)
		case lateYield:
			for range heedless { // lateYield
				if x[0] == 1 {
					break
				}
			}
		}
		x[1] = 1
	}
}

// lineOf returns the place of the line in this file that ends with a comment.
func lineOf(t check.T, comment string) string {
	text, err := sources.ReadFile("faults.go")
	check.OK(t, err)
	i := slices.IndexFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool {
		return bytes.HasSuffix(bytes.TrimSpace(line), []byte("// "+comment))
	})
	return fmt.Sprintf("faults.go:%d:", i+1)
}

func faultsNameTheirLine(t check.T, q *device.Queue) {
	const pastEnd = "index out of range [4] with length 4"
	for _, c := range []struct {
		mistake       mistake
		line, message string
	}{
		{loadPastEnd, "loadPastEnd", pastEnd},
		{storeBeforeStart, "storeBeforeStart", "index out of range [-1]"},
		{hugeIndex, "hugeIndex", "index out of range [4294967296] with length 4"},
		{localIndex, "localIndex", pastEnd},
		{tableIndex, "tableIndex", pastEnd},
		{unusedIndex, "unusedIndex", pastEnd},
		{sliceEnd, "sliceEnd", "slice bounds out of range"},
		{sliceOrder, "sliceOrder", "slice bounds out of range"},
		{shortSlice, "shortSlice", "cannot convert slice with length 4 to array or pointer to array with length 5"},
		{quotient, "quotient", "integer divide by zero"},
		{remainder, "remainder", "integer divide by zero"},
		{shift, "shift", "negative shift amount"},
		{nilLoad, "nilLoad", "nil pointer dereference"},
		{nilAtomic, "nilAtomic", "nil pointer dereference"},
		{endlessLoop, "endlessLoop", pastEnd},
		{inCallee, "inCallee", pastEnd},
		{lateYield, "lateYield", "range function continued iteration after function for loop body returned false"},
	} {
		// The kernel sees only the middle, so the ends show any stray store.
		whole := zeros[int32](t, q, 12)
		x := whole.Slice("4:8")
		launch(t, q, blunder, kernel.Over(1), c.mistake, x, 4)
		check.Fails(t, q.Wait(), "blunder", lineOf(t, c.line), c.message)
		check.OK(t, q.Wait())

		// Once its fault is known, a launch that may write an array makes it readable again.
		launch(t, q, blunder, kernel.Over(1), noMistake, x, 4)
		expect(t, "effects of "+c.line, whole, []int32{4: 1, 11: 0})
	}
}

func readingGivesTheFault(t check.T, q *device.Queue) {
	x, bystander := zeros[int32](t, q, 4), zeros[int32](t, q, 4)
	launch(t, q, blunder, kernel.Over(1), quotient, x, 4)
	launch(t, q, blunder, kernel.Over(1), shift, x, 4)
	_, err := x.ToSlice()
	check.Fails(t, err, lineOf(t, "quotient"), "integer divide by zero")
	check.Fails(t, q.Wait(), lineOf(t, "quotient"))
	expect(t, "an array that the launch was not given", bystander, make([]int32, 4))
}

// desert has some threads fault while the rest wait for them, at a barrier and at a shuffle.
func desert(t simt.Thread, beforeBarrier, beforeShuffle int, arrived []int32) {
	if beforeBarrier < 0 {
		return
	}
	i := t.Index()
	_ = 1 / (i%50 - beforeBarrier) // beforeBarrier
	t.Sync()
	_ = 1 / (i%50 - beforeShuffle) // beforeShuffle
	lanes := simt.WarpSum(t, int32(1))
	t.Sync()
	arrived[t.Global()] = min(lanes, 1)
}

func faultsHangNobody(t check.T, q *device.Queue) {
	const blocks, size, nobody = 3, 150, 50
	for line, deserters := range map[string][2]int{"beforeBarrier": {0, nobody}, "beforeShuffle": {nobody, 33}} {
		arrived := zeros[int32](t, q, blocks*size)
		launch(t, q, desert, kernel.Grid(blocks, size), deserters[0], deserters[1], arrived)
		check.Fails(t, q.Wait(), lineOf(t, line), "integer divide by zero")
		launch(t, q, desert, kernel.Grid(blocks, size), -1, -1, arrived)
		expect(t, line, arrived, tabulate(blocks*size, func(i int) int32 { return int32(oneIf(i%50 != min(deserters[0], deserters[1]))) }))
	}
}

func overrun(t simt.Thread, x []int32) {
	x[len(x)+t.Global()] = 1 // overrun
}

func manyFaultsGiveOne(t check.T, q *device.Queue) {
	blocks := 8
	if q.Device().Kind == "gpu" {
		blocks = 4096
	}
	launch(t, q, overrun, kernel.Grid(blocks, 256), zeros[int32](t, q, 3))
	check.Fails(t, q.Wait(), lineOf(t, "overrun"), "with length 3")
	check.OK(t, q.Wait())
	reverseReverses(t, q)
}
