package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A Token is a state of the graph that is active before some row. Its score is that of
// its best path, less the best token's, which keeps it precise however long the path is.
type Token struct {
	state int32
	score int32 // a float32's bits
}

func (k Token) forward() float32 { return math.Float32frombits(uint32(k.score)) }

// A Step is what a search remembers of one row. Its tokens end at end, and an arc was
// kept if it ended within beam of best. Two steps come before the first row's: an empty one, and the start's.
type Step struct {
	end        int32
	best, beam int32 // the bits of float32s
}

// A scorer has the graph, and one row of an utterance.
type scorer struct {
	splits, targets, labels []int32
	weights                 []float32
	logProbs                []float32 // empty in the last row
}

func (s *scorer) open(logProbs []float32, classes int, u *Search, row int) {
	if s.logProbs = logProbs[:0]; row < u.Frames {
		s.logProbs = logProbs[(u.Row+row)*classes:][:classes]
	}
}

func (s *scorer) arcsOf(k Token) (first, end int32) { return s.splits[k.state], s.splits[k.state+1] }

// score returns what an arc adds to a path.
func (s *scorer) score(arc int32) float32 {
	switch label := s.labels[arc]; {
	case uint32(label) < uint32(len(s.logProbs)):
		return s.weights[arc] + s.logProbs[label]
	case label < 0 && len(s.logProbs) == 0:
		return s.weights[arc]
	}
	return float32(math.Inf(-1))
}

// A tally is what a team finds out about a row, in shared memory.
type tally struct{ best, crowded, claimed, kept uint32 }

// Advance takes each search through its rows, until it finishes or needs more memory. It can
// then be run again. Each has an equal part of the table, which starts free and is left so.
func Advance(
	t simt.Thread, policy Policy, classes int, splits, targets, labels []int32, weights, logProbs []float32,
	searches []Search, steps []Step, tokens []Token, table []Slot,
) {
	m, count := newTeam(t), &simt.Shared[tally](t, 1)[0]
	u, g, slots := searches[t.Block()], scorer{splits, targets, labels, weights, logProbs[:0]}, int32(len(table)/len(searches))
	steps, tokens, table = steps[u.FirstStep:], tokens[u.FirstToken:][:u.Room], table[t.Block()*int(slots):][:slots]
	if u.Used == 0 && u.Status == Running {
		if u.Used = 1; m.rank == 0 {
			steps[0], steps[1], tokens[0] = Step{}, Step{end: 1}, Token{state: int32(u.Start)}
		}
	}
	m.sync()

	// A small table stays in the cache, and is soon swept.
	least := min(4*m.size+252, slots)
	size := least
	for u.Status == Running {
		active := tokens[steps[u.Rows].end:u.Used]
		wanted := policy.adjust(floatOf(u.Beam), int32(len(active)), u.Frames-u.Rows)
		beam, room := u.ration(wanted)
		g.open(logProbs, classes, &u, u.Rows)
		for row, best := u.Rows, float32(-math.MaxFloat32); u.Status == Running && u.Rows == row; {
			guess := best
			best = m.expand(&g, active, guess, beam, table[:size], patienceFor(size, slots), count)
			crowded, kept := m.harvest(table[:size], best, beam, tokens[u.Used:][:room], count)
			switch tooWide := crowded || kept > slots/2; {
			case !tooWide && int(kept) <= room:
				size = int32(min(max(4*int(m.read(&count.claimed)), int(least)), int(slots)))
				if u.pass(int(kept), beam, wanted); m.rank == 0 {
					steps[row+2] = Step{int32(u.Used), int32(bitsOf(best)), int32(bitsOf(beam))}
				}
			case crowded && size < slots:
				size = int32(min(4*int(size), int(slots)))
			case crowded && best != guess: // what crowded it may lie outside the beam
			case u.Rationed != 0 && beam > 0:
				beam = Narrow(beam)
			default:
				u.stop(tooWide)
			}
		}
		m.sync()
	}
	if m.rank == 0 {
		searches[t.Block()] = u
	}
}

// expand follows the arcs of the active tokens, and leaves each target's best score in the table.
// It returns the best of all, or the guess if that is higher. It prunes by the best
// that it has seen so far, so the table may also get some states from outside the beam.
func (m *team) expand(g *scorer, active []Token, guess, beam float32, table []Slot, patience int32, count *tally) float32 {
	if m.rank == 0 {
		*count = tally{best: rankOf(guess)}
	}
	m.sync()
	m.eachArc(int32(len(active)), func(i int32) (int32, int32) { return g.arcsOf(active[i]) }, func(i, first, end int32) {
		forward, best := active[i].forward(), scoreOf(m.load(&count.best))
		for arc := first; arc < end; arc++ {
			target, score := g.targets[arc], forward+g.score(arc)
			if score > best {
				best = score
				m.raise(&count.best, rankOf(score))
			}
			if score-best < -beam || m.load(&count.crowded) != 0 {
				continue
			}
			if slot := m.claim(table, target, patience); slot != None {
				m.raise(&table[slot].value, rankOf(score))
			} else {
				m.raise(&count.crowded, 1)
			}
		}
	})
	return scoreOf(m.load(&count.best))
}

// harvest empties the table, and makes a token of each state within the beam, as far as there is room.
func (m *team) harvest(table []Slot, best, beam float32, room []Token, count *tally) (crowded bool, kept int32) {
	var claimed uint32
	for i := int(m.rank); i < len(table); i += int(m.size) {
		slot := table[i]
		if slot.key == 0 {
			continue
		}
		table[i], claimed = Slot{}, claimed+1
		if score := scoreOf(slot.value) - best; score >= -beam {
			if at := m.add(&count.kept, 1); at < uint32(len(room)) {
				room[at] = Token{int32(slot.key - 1), int32(bitsOf(score))}
			}
		}
	}
	m.add(&count.claimed, claimed)
	return m.load(&count.crowded) != 0, int32(m.read(&count.kept))
}

func bitsOf(x float32) int     { return int(math.Float32bits(x)) }
func floatOf(bits int) float32 { return math.Float32frombits(uint32(bits)) }

// MoveTokens copies each search's tokens from where they were, as the old searches have it.
func MoveTokens(t simt.Thread, old, searches []Search, from, to []Token) {
	u := searches[t.Block()]
	from, to = from[old[t.Block()].FirstToken:], to[u.FirstToken:]
	for i := t.Index(); i < u.Used; i += t.BlockSize() {
		to[i] = from[i]
	}
}
