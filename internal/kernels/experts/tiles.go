package experts

import "github.com/anywarp/anywarp/simt"

// A block multiplies TileRows rows of weights by TileTokens tokens, Depth columns at a time.
// A gated tile has half of its rows from each matrix.
const (
	TileRows   = 128
	TileTokens = 32
	Depth      = 64
)

// A Tile is some assignments of one slot, as a range of the members.
type Tile struct{ slot, first, count int32 }

// Group is one block. It lists the assignments slot by slot, and cuts them into tiles, of which the last are
// empty. Their order within a slot varies, and changes no result. The scratch has two words for each slot.
func Group(t simt.Thread, slots, scratch, members []int32, tiles []Tile) {
	counts, cursors := scratch[:len(scratch)/2], scratch[len(scratch)/2:]
	for slot := range t.Each(len(counts)) {
		counts[slot] = 0
	}
	for i := range t.Each(len(tiles)) {
		tiles[i] = Tile{}
	}
	t.Sync()
	for assignment := range t.Each(len(slots)) {
		if slot := slots[assignment]; slot != Skip {
			simt.AtomicAdd(&counts[slot], 1)
		}
	}
	t.Sync()
	for slot := range t.Each(len(counts)) {
		var first, tile int32
		for _, count := range counts[:slot] {
			first, tile = first+count, tile+(count+TileTokens-1)/TileTokens
		}
		cursors[slot] = first
		for done := int32(0); done < counts[slot]; done, tile = done+TileTokens, tile+1 {
			tiles[tile] = Tile{int32(slot), first + done, min(counts[slot]-done, TileTokens)}
		}
	}
	t.Sync()
	for assignment := range t.Each(len(slots)) {
		if slot := slots[assignment]; slot != Skip {
			members[simt.AtomicAdd(&cursors[slot], 1)] = int32(assignment)
		}
	}
}

const (
	each   = 4 // a thread has so many rows and tokens, and takes so many columns at a step
	runs   = Depth / RunLength
	stride = Depth/each + 1 // of a row in shared memory, which puts neighbours on different banks
)

type quad = [each]float32

// ProjectTiles unpacks each weight once for a whole tile of tokens.
func ProjectTiles(t simt.Thread, p Projection, first, second []uint16, members []int32, tiles []Tile, in []Run, out []float32) {
	weights, values := simt.Shared[quad](t, TileRows*stride), simt.Shared[quad](t, TileTokens*stride)
	height := int32(TileRows)
	if p.Gated {
		height /= 2
	}
	across := int((p.OutWidth + height - 1) / height)
	tile, top, id := tiles[t.Block()/across], int32(t.Block()%across)*height, uint32(t.Index())
	if tile.count == 0 {
		return
	}
	members = members[tile.first:][:tile.count]
	put := func(shared []quad, line uint32, run Run) {
		for k := range uint32(RunLength / each) {
			shared[line*stride+id%runs*(RunLength/each)+k] = quad(run[k*each:])
		}
	}

	// Thirty-two neighbouring threads take 8 rows by 4 tokens at a time. Half of the block has the later tokens, and may have nothing to do.
	const rowStep, tokenStep = TileRows / each, 4
	ownRow, ownToken := id%8+id/32%4*8, id/8%4+id/128*(TileTokens/2)
	var sums [each][each]float32
	for run := id % runs; run < uint32(p.InRuns); run += runs {
		for line := id / runs; line < TileRows; line += Threads / runs {
			var unpacked Run
			if i := top + int32(line)%height; i < p.Rows {
				s, words := p.First, first
				if int32(line) >= height {
					s, words = p.Second, second
				}
				unpacked = p.row(s, words, tile.slot, i).run(s.Format, uint32(p.Columns), run)
			}
			put(weights, line, unpacked)
		}
		if token := id / runs; token < TileTokens {
			put(values, token, in[int(members[min(int32(token), tile.count-1)]/p.Sharers)*p.InRuns+int(run)])
		}
		t.Sync()
		var parts [each][each]float32 // one long chain of additions would round five times worse
		for step := uint32(0); step < Depth/each && int32(ownToken) < tile.count; step++ {
			for i := range uint32(each) {
				w := weights[(ownRow+i*rowStep)*stride+step]
				for j := range uint32(each) {
					x := values[(ownToken+j*tokenStep)*stride+step]
					for k := range each {
						parts[i][j] += w[k] * x[k]
					}
				}
			}
		}
		for i := range each * each {
			sums[i/each][i%each] += parts[i/each][i%each]
		}
		t.Sync()
	}

	for j := range uint32(each) {
		for i := range uint32(each) {
			token, line := int32(ownToken+j*tokenStep), int32(ownRow+i*rowStep)
			if token >= tile.count || line >= height || top+line >= p.OutWidth {
				continue
			}
			result := sums[i][j]
			if p.Gated {
				result = gate(result, sums[(i+each/2)%each][j])
			}
			out[int(members[token])*int(p.OutWidth)+int(top+line)] = result
		}
	}
}
