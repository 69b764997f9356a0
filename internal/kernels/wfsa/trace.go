package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A link is an arc of a lattice, as a word that sorts by row and then by the graph's arc.
// With this bit, it holds a state instead, which ends a partial path.
const partial = 1 << 31

func linkOf(row int, arc uint32) int64 { return int64(row)<<32 | int64(arc) }

// Trace goes back over each finished search, and lists in no fixed order the arcs on paths within
// its beam of the best. It counts those that its region has no room for, until they are over most.
//
// A token's lag is how far the best whole path through it falls below the best of all. Lags are sums
// of differences that are exactly 0 along best arcs, so no rounding can cut the best path or leave a dead end.
// Each search has a lag for each slot of its part of the table: half for a row, and half for the next.
func Trace(
	t simt.Thread, allowPartial bool, most uint32, classes int, splits, targets, labels []int32, weights, logProbs []float32,
	searches []Search, steps []Step, tokens []Token, table []Slot, lags []uint32,
	beams []float32, regions []int, links []int64, counts []uint32,
) {
	m, count := newTeam(t), &simt.Shared[uint32](t, 1)[0]
	u, g, slots := searches[t.Block()], scorer{splits, targets, labels, weights, logProbs[:0]}, len(table)/len(searches)
	steps, tokens, links = steps[u.FirstStep:], tokens[u.FirstToken:], links[regions[t.Block()]:regions[t.Block()+1]]
	table, lags = table[t.Block()*slots:][:slots], lags[t.Block()*slots:][:slots]
	beam := beams[t.Block()]
	before := func(row int) []Token { return tokens[steps[row].end:steps[row+1].end] }
	lagsOf := func(row int) []uint32 { return lags[row%2*(slots/2):] }
	emit := func(link int64) {
		if at := m.add(count, 1); at < uint32(len(links)) {
			links[at] = link
		}
	}

	m.set(count, 0)
	row := u.Frames + 1
	switch {
	case u.Rows <= u.Frames:
		row = 0 // every path has died
	case len(before(row)) > 0:
		if m.rank == 0 {
			lagsOf(row)[0] = lagWord(0)
		}
	case allowPartial:
		row--
		for i, last := int(m.rank), before(row); i < len(last); i += int(m.size) {
			if lagsOf(row)[i] = 0; -last[i].forward() <= beam {
				lagsOf(row)[i] = lagWord(0 - last[i].forward())
				emit(linkOf(row, partial|uint32(last[i].state)))
			}
		}
	default:
		row = 0
	}

	listed, total := uint32(0), m.read(count)
	for row--; row >= 0 && total <= most; row-- {
		active, next, own, nextLags := before(row), before(row+1), lagsOf(row), lagsOf(row+1)
		// Few tokens survive, and each has an arc, so their table is small.
		survivors := table[:min(4*min(int(total-listed)+1, len(next)), slots)]
		m.index(survivors, next, nextLags, own[:len(active)])
		best, searchBeam := floatOf(int(steps[row+2].best)), floatOf(int(steps[row+2].beam))
		g.open(logProbs, classes, &u, row)
		m.eachArc(int32(len(active)), func(i int32) (int32, int32) { return g.arcsOf(active[i]) }, func(i, first, end int32) {
			for arc := first; arc < end; arc++ {
				j := find(survivors, g.targets[arc])
				if j == None {
					continue
				}
				score := active[i].forward() + g.score(arc) - best
				if lag := lagOf(nextLags[j]) + (next[j].forward() - score); score >= -searchBeam && lag <= beam {
					m.raise(&own[i], lagWord(lag))
					emit(linkOf(row, uint32(arc)))
				}
			}
		})
		listed, total = total, m.read(count)
	}
	if m.rank == 0 {
		counts[t.Block()] = total
	}
}

// lagWord is higher for a smaller lag, and never 0, which marks a token that does not survive.
func lagWord(lag float32) uint32 { return ^math.Float32bits(simt.Abs(lag)) }
func lagOf(word uint32) float32  { return math.Float32frombits(^word) }

// index makes a table of the places of the tokens that survive, and clears the lags of the row before.
func (m *team) index(table []Slot, tokens []Token, lags, before []uint32) {
	for i := int(m.rank); i < len(table); i += int(m.size) {
		table[i] = Slot{}
	}
	for i := int(m.rank); i < len(before); i += int(m.size) {
		before[i] = 0
	}
	m.sync()
	for i := int(m.rank); i < len(tokens); i += int(m.size) {
		if lags[i] != 0 {
			table[m.claim(table, tokens[i].state, longestProbe)].value = uint32(i)
		}
	}
	m.sync()
}
