package experts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/quant"
)

// few and many are tokens that, with two experts each out of six or fewer, take each side's two kinds of kernel.
const few, many = 2, 21

func formatChecks() (checks []check.Check) {
	add := func(name string, d design, batches ...int) {
		checks = append(checks, check.Check{Name: "formats/" + name, Run: func(t check.T, q *device.Queue) {
			f := d.open(t, q)
			defer f.close()
			f.eachSplit(func() {
				for _, tokens := range batches {
					b := f.batch(tokens, 2)
					f.expect(name, f.apply(b), b)
				}
			})
		}})
	}
	for _, f := range quant.Formats {
		// Rows of floats may have any length. Those of small blocks need not fill a tile.
		sizes := map[int][2]int{1: {131, 67}, 32: {160, 96}, 256: {256, 256}}[f.BlockValues()]
		add(f.String(), design{3, sizes[0], sizes[1], f, f, f}, 1, many)
	}
	add("mixed-k", design{2, 512, 256, quant.Q4K, quant.Q5K, quant.Q6K}, 1, many)
	add("mixed-kinds", design{3, 256, 33, quant.Q6K, quant.Q40, quant.F16}, few, many)
	add("mixed-floats", design{3, 5, 256, quant.BF16, quant.F32, quant.Q4K}, few, many)
	add("one-by-one", design{3, 1, 1, quant.F32, quant.F32, quant.F32}, few, many)
	return checks
}

var applyChecks = []check.Check{
	{Name: "apply/crowds", Run: crowds},
	{Name: "apply/large", Run: large},
	{Name: "apply/negative-and-repeated-ids", Run: oddIDs},
	{Name: "apply/nothing", Run: nothing},
	{Name: "apply/nan", Run: nanStaysInItsToken},
	{Name: "apply/views", Run: views},
	{Name: "apply/repeatable", Run: repeatable},
	{Name: "apply/deferring", Run: deferring},
}

// crowds gives experts numbers of tokens on either side of a tile's, and one none.
func crowds(t check.T, q *device.Queue) {
	f := design{7, 32, 32, quant.Q80, quant.Q80, quant.Q80}.open(t, q)
	defer f.close()
	var ids []int32
	for id, tokens := range []int{65, 0, 33, 1, 32, 65, 31} {
		ids = append(ids, slices.Repeat([]int32{int32(id)}, tokens)...)
	}
	f.r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	b := f.batch(len(ids), 1)
	b.ids = ids
	f.eachSplit(func() { f.expect("crowds", f.apply(b), b) })
}

// large has more experts than a block has threads, and a batch that keeps a whole GPU busy.
func large(t check.T, q *device.Queue) {
	if q.Device().Kind != "gpu" && !isHost(q) {
		t.Skipf("it would take this device too long")
	}
	f := design{300, 256, 32, quant.Q4K, quant.Q4K, quant.Q80}.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		for _, tokens := range []int{1, 100, 1100} {
			b := f.batch(tokens, 8)
			f.expect("large", f.apply(b), b)
		}
	})
}

func oddIDs(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	pattern := []int32{1, 1, 0, 0, -1, 3, math.MinInt32, 4, -1, -7, -1, -1, 3, 3, 3, 3, 5, 5, 5, -2}
	f.eachSplit(func() {
		for _, tokens := range []int{5, many} {
			b := f.batch(tokens, 4)
			for i := range b.ids {
				if b.ids[i] = pattern[i%len(pattern)]; b.ids[i] < 0 {
					b.weights[i] = float32(math.NaN()) // skipping is not multiplying by 0
				}
			}
			f.expect("odd ids", f.apply(b), b)
			b.ids = slices.Repeat([]int32{-1}, len(b.ids))
			f.expect("all skipped", f.apply(b), b)
		}
	})
}

func nothing(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		for _, b := range []batch{f.batch(0, 2), f.batch(3, 0)} {
			f.expect(fmt.Sprint(b.tokens, " tokens with ", b.k, " experts"), f.apply(b), b)
		}
	})
}

func nanStaysInItsToken(t check.T, q *device.Queue) {
	for _, d := range []design{{3, 35, 19, quant.BF16, quant.BF16, quant.BF16}, {3, 64, 32, quant.Q40, quant.Q40, quant.Q80}} {
		f := d.open(t, q)
		defer f.close()
		f.eachSplit(func() {
			for _, tokens := range []int{3, many} {
				b := f.batch(tokens, 2)
				b.x[b.hidden] = float32(math.NaN())
				f.expect(fmt.Sprint("NaN in ", d.gate), f.apply(b), b)
			}
		})
	}
}

func views(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		b := f.batch(4, 2)
		x, ids, weights := b.upload(t, q)
		y, _ := f.Apply(x.Flip(0), ids.Flip(0, 1), weights.Flip(0, 1).MulScalar(2)) // the array carries the error
		f.expect("flipped", y.Flip(0).DivScalar(2), b)

		y, _ = f.Apply(x.Slice("1:"), ids.Slice("1:"), weights.Slice("1:"))
		f.expect("sliced", y, batch{3, b.hidden, b.k, b.x[b.hidden:], b.weights[b.k:], b.ids[b.k:]})
	})
}

func repeatable(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	b := f.batch(many, 4)
	f.eachSplit(func() {
		if !slices.Equal(check.Download(t, f.apply(b)), check.Download(t, f.apply(b))) {
			t.Errorf("with %v placed, two runs differ", f.Placed())
		}
	})
}

// parted divides a batch by kt-kernel's rule, under which an expert that one token needs now is computed now for all.
func (b batch) parted(deferred int, placed []int) (now, later batch) {
	protected := map[int32]bool{}
	for _, id := range placed {
		protected[int32(id)] = true
	}
	for i, w := range b.weights {
		heavier := 0
		for _, other := range b.weights[i/b.k*b.k:][:b.k] {
			if other > w {
				heavier++
			}
		}
		if heavier < b.k-deferred {
			protected[b.ids[i]] = true
		}
	}
	now, later = b, b
	now.ids, later.ids = slices.Clone(b.ids), slices.Clone(b.ids)
	for i, id := range b.ids {
		if protected[id] {
			later.ids[i] = -1
		} else {
			now.ids[i] = -1
		}
	}
	return now, later
}

func deferring(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	pooled := f.batch(2, 3) // 3 is the first token's lightest and the second's heaviest, and 0 is light for both
	pooled.ids, pooled.weights = []int32{3, 1, 0, 0, 3, 4}, []float32{0.1, 0.7, 0.2, 0.1, 0.6, 0.3}
	f.eachSplit(func() {
		for _, b := range []batch{pooled, f.batch(1, 4)} {
			for _, deferred := range []int{0, 2, b.k, b.k + 1} {
				x, ids, weights := b.upload(t, q)
				now, later, err := f.ApplyDeferring(x, ids, weights, deferred)
				check.OK(t, cmp.Or(err, x.Fill(0), ids.Fill(1), weights.Fill(0)))
				wantNow, wantLater := b.parted(deferred, f.Placed())
				context := fmt.Sprint(deferred, " of ", b.k, " deferred")
				f.expect(context+", the sum", now.Add(later), b)
				f.expect(context+", now", now, wantNow)
				f.expect(context+", later", later, wantLater)
			}
		}
	})
}
