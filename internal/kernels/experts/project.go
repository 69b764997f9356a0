package experts

import "github.com/anywarp/anywarp/simt"

// Threads is the size of a block.
const Threads = 256

// Skip is the slot of an assignment that the device does not compute.
const Skip = -1

// A Storage is how a matrix of every slot is kept.
type Storage struct {
	Format   Format
	RowWords int
}

// A Projection is the shape of some products. Rows of activations are padded with zeros to a multiple of Depth.
type Projection struct {
	Rows, Columns int32
	First, Second Storage
	Gated         bool  // the result is silu(first) * second, and not just the first
	Sharers       int32 // how many assignments in turn read one row of the input
	InRuns        int   // in a row of the input
	OutWidth      int32 // of a row of the output, which is 0 past Rows
}

func (p Projection) row(s Storage, words []uint16, slot, i int32) row {
	return words[(int(slot)*int(p.Rows)+int(i))*s.RowWords:][:s.RowWords]
}

func gate(g, up float32) float32 { return g / (1 + simt.Exp(-g)) * up }

// ProjectRows gives each element of the output to a warp. It suits few tokens, as it reads an expert again for each.
func ProjectRows(t simt.Thread, p Projection, first, second []uint16, slots []int32, in []Run, out []float32) {
	warps := t.BlockSize() / t.WarpSize()
	across := (int(p.OutWidth) + warps - 1) / warps
	assignment, i := t.Block()/across, int32(t.Block()%across*warps+t.Warp())
	slot := slots[assignment]
	if slot == Skip || i >= p.OutWidth {
		return
	}
	var a, b float32
	if i < p.Rows {
		x := in[int(int32(assignment)/p.Sharers)*p.InRuns:]
		for run := uint32(t.Lane()); run*RunLength < uint32(p.Columns); run += uint32(t.WarpSize()) {
			values := x[run]
			a += dot(p.row(p.First, first, slot, i).run(p.First.Format, uint32(p.Columns), run), values)
			if p.Gated {
				b += dot(p.row(p.Second, second, slot, i).run(p.Second.Format, uint32(p.Columns), run), values)
			}
		}
	}
	if a = simt.WarpSum(t, a); p.Gated {
		a = gate(a, simt.WarpSum(t, b))
	}
	if t.Lane() == 0 {
		out[assignment*int(p.OutWidth)+int(i)] = a
	}
}

func dot(weights, values Run) (sum float32) {
	for k := range RunLength {
		sum += weights[k] * values[k]
	}
	return sum
}

// Mix adds up each token's k results in order, with their weights, and then the CPU's share. Either side may be empty.
func Mix(t simt.Thread, hidden, k int, slots []int32, weights, results, fromCPU, y []float32) {
	for token, i := range t.Each2(len(y)/hidden, hidden) {
		var sum float32
		for assignment := token * k; assignment < (token+1)*k && len(results) > 0; assignment++ {
			if slots[assignment] != Skip {
				sum += weights[assignment] * results[assignment*hidden+i]
			}
		}
		if len(fromCPU) > 0 {
			sum += fromCPU[token*hidden+i]
		}
		y[token*hidden+i] = sum
	}
}
