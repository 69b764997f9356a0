package screening

import (
	"math"

	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/simt"
)

// Screen counts a batch's ids, and gives their slots. One past the end faults, and is skipped by all that follows.
//
// The parcel gets what the CPU needs: the ids, and then as much of the weights and of x as it has room for.
// So they reach the host in one copy, and the caller's arrays need not wait for the CPU.
func Screen(t simt.Thread, ids []int32, weights, x []float32, slotOf []int32, uses []uint32, slots, parcel []int32) {
	for i := range t.Each(len(parcel) - len(ids)) {
		if i < len(weights) {
			parcel[len(ids)+i] = int32(math.Float32bits(weights[i]))
		} else {
			parcel[len(ids)+i] = int32(math.Float32bits(x[i-len(weights)]))
		}
	}
	for i := range t.Each(len(ids)) {
		slots[i], parcel[i] = experts.Skip, experts.Skip
	}
	for i := range t.Each(len(ids)) {
		if id := ids[i]; id >= 0 {
			slots[i] = slotOf[id]
			if parcel[i] = id; simt.AtomicLoad(&uses[id]) < math.MaxInt32 {
				simt.AtomicAdd(&uses[id], 1)
			}
		}
	}
}
