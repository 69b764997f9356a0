package gemm

import (
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
)

// Candidates returns the plans of our own that are worth measuring for a problem.
func Candidates(info *backend.Info, p Problem) (plans []Plan) {
	if info.Native {
		plans = append(plans, Plan{Method: Host})
	}
	if plan := (Plan{Method: Dots}); plan.obstacle(info, p) == "" && min(p.Rows, p.Columns, p.Depth) <= 16 {
		plans = append(plans, plan)
	}
	for _, k := range kernels {
		if k.plan(1).obstacle(info, p) != "" {
			continue
		}
		plans = append(plans, k.plan(1))
		if parts := k.fillingParts(info, p); parts > 1 {
			plans = append(plans, k.plan(parts))
		}
	}
	return plans
}

// Default returns the plan of our own that a model of the device expects to be fastest.
func Default(info *backend.Info, p Problem) Plan {
	best := Plan{Method: Dots}
	switch {
	case info.Native:
		return Plan{Method: Host}
	case p.Groups == 0 && (min(p.Rows, p.Columns) == 1 || p.Depth == 0):
		return best // which reads the other factor once, as fast as memory allows
	}
	const dotsRate = 6
	least := p.Products() / float64(info.Units) / dotsRate
	for _, k := range kernels {
		// A CPU has no registers for a large tile.
		if info.MatrixOptIn && k.method != Tiles || info.Compact && k.rows != 64 || k.plan(1).obstacle(info, p) != "" {
			continue
		}
		for _, parts := range [...]int{1, k.fillingParts(info, p)} {
			if cycles := k.cycles(info, p, parts); cycles < least || best.Method == Dots && p.Groups > 0 {
				best, least = k.plan(parts), cycles
			}
		}
	}
	return best
}

func (k kernel) tiles(p Problem) int {
	return p.Batches * (arith.CeilDiv(p.Rows, k.rows) + p.Groups/2) * arith.CeilDiv(p.Columns, k.columns)
}

// fillingParts returns into how many parts to cut the depth, so that few tiles fill the device.
func (k kernel) fillingParts(info *backend.Info, p Problem) int {
	const shortest, most = 128, 1024
	parts := max(min(info.Units*k.resident/k.tiles(p), p.Depth/shortest, most), 1)
	return arith.CeilDiv(p.Depth, PartDepth(p.Depth, parts))
}

// cycles estimates how long the busiest unit takes. Its blocks are held up by their arithmetic,
// by the bytes that they fetch, or, if they are few, by the wait for each slab.
func (k kernel) cycles(info *backend.Info, p Problem, parts int) float64 {
	const (
		cacheBytes, memoryBytes = 48, 12 // in a cycle, for each unit
		slabWait, ringWait      = 600, 150
		launch                  = 5000
	)
	plan, size := k.plan(parts), float64(p.Type.Size())
	rate, wait := k.rate, float64(slabWait)
	switch {
	case k.method == Async:
		wait = ringWait
	case k.method == Warps:
		rate *= 2 / size
	case size == 8:
		rate /= 2
	}
	blocks, slabs := arith.CeilDiv(k.tiles(p)*parts, info.Units), arith.CeilDiv(min(PartDepth(p.Depth, parts), p.Depth), plan.SlabDepth(p.Type))
	depth := slabs * plan.SlabDepth(p.Type)
	area := float64(k.rows * k.columns)
	busy := float64(blocks) * (float64(depth)*max(area/rate, float64(k.rows+k.columns)*size/cacheBytes) + area/8)
	waiting := float64(arith.CeilDiv(blocks, plan.Resident(p.Type))) * (wait*float64(slabs) + 2*slabWait)
	cycles := max(busy, waiting)
	if parts > 1 {
		cycles += launch + 8*float64(parts*p.Batches)*float64(p.Rows*p.Columns)/float64(info.Units*memoryBytes)
	}
	return cycles
}
