package automata

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// An utterance is a score for each frame and class.
type utterance [][]float32

// A network is what a model makes of a batch of utterances.
type network struct {
	classes int
	items   []utterance
}

func randomNetwork(r *rand.Rand, classes int, lengths ...int) network {
	n := network{classes: classes}
	for _, length := range lengths {
		u := make(utterance, length)
		for frame := range u {
			for range classes {
				u[frame] = append(u[frame], gridScore(r)-1)
			}
		}
		n.items = append(n.items, u)
	}
	return n
}

// masked puts a value in place of about one score in so many.
func (n network) masked(r *rand.Rand, oneIn int, value float64) network {
	for _, frame := range slices.Concat(n.items...) {
		for class := range frame {
			if r.IntN(oneIn) == 0 {
				frame[class] = float32(value)
			}
		}
	}
	return n
}

func (n network) frames() (most int) {
	for _, u := range n.items {
		most = max(most, len(u))
	}
	return most
}

// upload pads with NaN. It returns no lengths if there is no padding.
func (n network) upload(t check.T, q *device.Queue) (logProbs *array.Array[float32], lengths []int) {
	t.Helper()
	frames := n.frames()
	data := slices.Repeat([]float32{float32(math.NaN())}, len(n.items)*frames*n.classes)
	for i, u := range n.items {
		copy(data[i*frames*n.classes:], slices.Concat(u...))
		lengths = append(lengths, len(u))
	}
	if !slices.ContainsFunc(lengths, func(length int) bool { return length < frames }) {
		lengths = nil
	}
	return check.Upload(t, q, data, len(n.items), frames, n.classes), lengths
}

func randomLengths(r *rand.Rand, items, longest int) []int {
	lengths := make([]int, items)
	for i := range lengths {
		lengths[i] = r.IntN(longest + 1)
	}
	return lengths
}
