package refused

import "github.com/anywarp/anywarp/simt"

func SharedInBranch(t simt.Thread) {
	if t.Index() == 0 {
		simt.Shared[int](t, 1)[0] = 1 // want "Shared inside a loop or a branch" "call it first"
	}
}

func SharedInLoop(t simt.Thread) {
	for range 2 {
		simt.Shared[int](t, 1)[0] = 1 // want "Shared inside a loop or a branch"
	}
}

func SharedInCondition(t simt.Thread, on bool) {
	_ = on && simt.Shared[bool](t, 1)[0] // want "Shared inside a loop or a branch"
}

func SharedAfterHelperReturns(t simt.Thread) { maybeShare(t) }

func maybeShare(t simt.Thread) {
	if t.Index() == 0 {
		return
	}
	simt.Shared[int](t, 1)[0] = 1 // want "Shared inside a loop or a branch"
}

func SharedOfRunTimeLength(t simt.Thread, n int) {
	simt.Shared[int](t, n)[0] = 1 // want "only known at run time" "t.BlockSize()"
}

func SharedOfNegativeLength(t simt.Thread) {
	simt.Shared[int](t, -1)[0] = 1 // want "length -1 is out of range"
}

func SharedPointers(t simt.Thread, x []int) {
	simt.Shared[*int](t, 1)[0] = &x[0] // want "element of shared memory" "only numbers and bools"
}

func ShuffledSlice(t simt.Thread, x []int) {
	simt.Shuffle(t, x, 0)[0] = 1 // want "shuffled value" "only numbers and bools"
}

func MixedSpaces(t simt.Thread, x []int) {
	if tile := simt.Shared[int](t, 4); x[0] > 0 {
		x = tile
	}
	x[1] = 1 // want "shared memory" "global memory" "make the choice around the access"
}

func MixedThroughMemory(t simt.Thread, x []int) {
	local := 0
	choices := [2]*int{&x[0], &local}
	x[1] = *choices[x[2]] // want "local memory" "global memory"
}

func LocalAtomic(t simt.Thread) {
	var n int32
	simt.AtomicAdd(&n, 1) // want "not a local variable"
}

func PointerOutlivesIteration(t simt.Thread, x []int) {
	var previous *int
	for i := range x {
		v := x[i] // want "outlives the loop iteration" "outside the loop"
		if previous != nil {
			x[i] = *previous
		}
		previous = &v
	}
}

func PointerStoredFromIteration(t simt.Thread, x []int) {
	var kept [4]*int
	for i := range x {
		kept[i%4] = new(i) // want "outlives the loop iteration"
	}
	x[0] = *kept[x[0]]
}

func HugeVariable(t simt.Thread, x []int) {
	var a [1 << 20]int // want "8388608 bytes in every thread" "array argument"
	a[x[0]]++
}

func HugeCopy(t simt.Thread, x []byte) {
	var a, b [5000]byte
	b[x[0]] = 1
	a = b // want "a copy of [5000]byte" "pointer or a slice"
	x[0] = a[x[1]]
}
