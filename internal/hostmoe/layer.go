// Package hostmoe computes the routed experts of a mixture-of-experts layer on
// the processor's cores, from weights that stay where and as they are.
package hostmoe

import (
	"sync"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/cores"
	"github.com/anywarp/anywarp/internal/qdot"
	"github.com/anywarp/anywarp/internal/qgemm"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/simd"
)

// A Layer is a list of experts and the means to run them.
type Layer struct {
	experts              []quant.Expert
	hidden, intermediate int

	set   *simd.Set
	dots  qdot.Kernels
	gemms *qgemm.Kernels // from the first prefill, as they may have to claim tiles
	pool  *cores.Pool
	// The workers of the NUMA nodes before each one, and lastly of them all.
	workersBefore []int
}

// running is held while any Layer runs. One keeps every core busy, and so all
// can share their scratch memory.
var running sync.Mutex

// New returns the Layer of one or more experts, for the processor variant that
// ANYWARP_CPU names, or else the fastest.
func New(experts []quant.Expert) (*Layer, error) {
	set, err := simd.Active()
	if err != nil {
		return nil, err
	}
	return newLayer(experts, set), nil
}

func newLayer(experts []quant.Expert, set *simd.Set) *Layer {
	pool := cores.Shared()
	workersBefore := make([]int, pool.Nodes()+1)
	for worker := range pool.Workers() {
		for node := pool.NodeOf(worker); node < pool.Nodes(); node++ {
			workersBefore[node+1]++
		}
	}
	return &Layer{
		experts:       experts,
		hidden:        experts[0].Gate.Columns,
		intermediate:  experts[0].Gate.Rows,
		set:           set,
		dots:          qdot.For(set.Name),
		pool:          pool,
		workersBefore: workersBefore,
	}
}

// Place moves each row of the given experts to the NUMA node that will read it.
// With one node, weights come into memory as they are first used.
func (l *Layer) Place(experts []int) {
	for node := range l.pool.Nodes() {
		for _, id := range experts {
			e := &l.experts[id]
			for _, m := range []quant.Matrix{e.Gate, e.Up, e.Down} {
				l.pool.Place(m.Slice(l.share(m.Rows, node)).Data, node)
			}
		}
	}
}

// rowGrain divides the first row of every share.
const rowGrain = 32

// share returns the rows that a node owns of any matrix with so many. Dividing
// every matrix, not the list of experts, keeps all nodes busy whatever the routing.
func (l *Layer) share(rows, node int) (first, end int) {
	grains, workers := arith.CeilDiv(rows, rowGrain), l.workersBefore[len(l.workersBefore)-1]
	cut := func(node int) int { return min(rows, grains*l.workersBefore[node]/workers*rowGrain) }
	return cut(node), cut(node + 1)
}

// Run sets each token's row of y to the weighted sum of what its experts make
// of its row of x. Every token has as many ids and weights; negative ids are
// skipped, and the others must be in range. The same arguments give the same bits.
func (l *Layer) Run(y, x []float32, ids []int32, weights []float32) error {
	tokens := len(x) / l.hidden
	if tokens == 0 {
		return nil
	}
	b := batch{y, x, ids, weights, tokens, len(ids) / tokens}
	running.Lock()
	defer running.Unlock()
	if l.worthPrefill(b) {
		return l.prefill(b)
	}
	return l.decode(b)
}

// A batch is Run's arguments, for one or more tokens with k ids each.
type batch struct {
	y, x      []float32
	ids       []int32
	weights   []float32
	tokens, k int
}

// slice returns the tokens from first up to end.
func (b batch) slice(first, end int) batch {
	hidden := len(b.x) / b.tokens
	return batch{
		b.y[first*hidden : end*hidden], b.x[first*hidden : end*hidden],
		b.ids[first*b.k : end*b.k], b.weights[first*b.k : end*b.k],
		end - first, b.k,
	}
}
