package planted

import "github.com/anywarp/anywarp/simt"

// Unwritten reads one element more than it wrote. An earlier block wrote them all.
func Unwritten(t simt.Thread, x []int32, mended bool) {
	tile, i := simt.Shared[int32](t, t.BlockSize()), t.Index()
	if mended || i != 9 || simt.AtomicAdd(&x[0], 1) == 0 {
		tile[i] = 1
	}
	t.Sync()
	x[1+t.Global()] = tile[i^1] // unwritten
}

// Histogram forgets to clear its bin.
func Histogram(t simt.Thread, x []int32, mended bool) {
	bin := simt.Shared[int32](t, 1)
	if mended && t.Index() == 0 {
		simt.AtomicStore(&bin[0], 0)
	}
	t.Sync()
	x[t.Global()] = simt.AtomicAdd(&bin[0], 1) // histogram
}

// Overrun goes past the end in every thread from the 200th.
func Overrun(t simt.Thread, x []int32, mended bool) {
	if i := t.Global(); !mended || i < 200 {
		x[:200][i] = 1 // overrun
	}
}

func TwoBarriers(t simt.Thread, x []int32, mended bool) {
	if t.Index() < 64 || mended {
		t.Sync() // firstBarrier
		x[0] = 1
	} else {
		t.Sync() // secondBarrier
	}
}

// TakingTurns reaches one barrier in different iterations.
func TakingTurns(t simt.Thread, x []int32, mended bool) {
	for turn := range len(x) {
		if t.Index()/64 == turn || mended && turn == 0 {
			t.Sync() // takingTurns
		}
	}
}

func ShuffleInBranch(t simt.Thread, x []int32, mended bool) {
	if t.Lane() < 5 || mended {
		x[t.Global()] = simt.WarpSum(t, int32(1)) // inBranch
	}
	t.Sync() // afterBranch
}

// SumDown adds up the first five lanes. It shuffles from the others even once
// mended, but then drops what it gets.
func SumDown(t simt.Thread, x []int32, mended bool) {
	if t.Lane() >= 5 {
		return
	}
	sum := int32(1)
	for distance := 1; distance < len(x)/64; distance *= 2 {
		var others [2]int32
		others[x[len(x)-1]] = simt.ShuffleDown(t, sum, distance) // sumDownShuffle
		if !mended || t.Lane()+distance < 5 {
			sum += others[0]
		}
	}
	if t.Lane() == 0 {
		x[t.Global()] = sum // sumDownUse
	}
}

// BranchOnAbsent tests a value from a lane that has returned.
func BranchOnAbsent(t simt.Thread, x []int32, mended bool) {
	if t.Lane() == 0 {
		return
	}
	below := simt.ShuffleUp(t, t.Lane(), 1)     // absentShuffle
	if (!mended || t.Lane() > 1) && below > 0 { // absentUse
		x[t.Global()] = 1
	}
}

// Scan32 writes a block's running count, and takes every 32 threads for a warp.
func Scan32(t simt.Thread, x []int32, mended bool) {
	lanes := 32
	if mended {
		lanes = t.WarpSize()
	}
	totals, sum := simt.Shared[int32](t, t.BlockSize()/32), int32(1)
	for distance := 1; distance < lanes; distance *= 2 {
		if below := simt.ShuffleUp(t, sum, distance); t.Lane() >= distance {
			sum += below
		}
	}
	if t.Lane() == lanes-1 {
		totals[t.Warp()] = sum
	}
	t.Sync()
	for _, total := range totals[:t.Index()/lanes] { // scan32
		sum += total
	}
	x[t.Global()] = sum
}

// Softmax fills one row from one warp, whose size the host passes.
func Softmax(t simt.Thread, lanes int, row []float32) {
	var sum float32
	for i := t.Index(); i < len(row); i += lanes {
		sum += simt.Exp(row[i])
	}
	sum = simt.WarpSum(t, sum)
	for i := t.Lane(); i < len(row); i += t.WarpSize() {
		row[i] = simt.Exp(row[i]) / sum
	}
}
