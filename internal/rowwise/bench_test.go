//go:build thorough

package rowwise

import (
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

func Benchmark(b *testing.B) {
	const n = 1 << 24
	data, out, indexes := draw(n, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) }), make([]float32, n), make([]int64, n)
	scratch := make([]uint64, 2*n)
	measure := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, work())
			}
		})
	}
	for name, r := range map[string]rows.Rows{"one": even(1, n), "4096": even(n/4096, 4096), "128": even(n/128, 128), "16": even(n/16, 16), "4": even(n/4, 4), "skew": ragged(draw(n/16, pareto)...)} {
		s := sequenceOf(data[:r.Elements], r, true)
		measure("scan/"+name, func() error { return Scan(s, floatSum, false, outputOf(out, 1)) })
		measure("reduce/"+name, func() error { return Reduce(s, floatSum, outputOf(out, 1)) })
		for kind, sort := range map[string]Sort{
			"sort/":     {Sequence: s, WantsKeys: true},
			"argsort/":  {Sequence: s, IndexType: dtype.Int64},
			"sortfunc/": {Sequence: s, WantsKeys: true, Less: formula.Binary(func(x, y float32) bool { return x < y })},
		} {
			measure(kind+name, func() error { return sort.Run(addressOf(out), addressOf(indexes), addressOf(scratch)) })
		}
	}
}
