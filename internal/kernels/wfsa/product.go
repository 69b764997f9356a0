package wfsa

import (
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// A state of a product is a pair of states, a and b, and one bit of a filter. Between
// two matches, a must take all its epsilons before b takes any, or one pair of paths
// would give many. The bit says that b has begun. As a word, it sorts by a, b and the bit.
func pairOf(a, b int32, begun bool) int64 {
	pair := int64(a)<<32 | int64(b)<<1
	if begun {
		pair |= 1
	}
	return pair
}

// A factor is one side of a product. Each state's arcs are in order of label, as unsigned numbers.
type factor struct {
	splits, targets []int32
	labels          []uint32
}

type span struct{ first, end int32 }

func (s span) len() int32 { return s.end - s.first }

// from returns the first arc of a span whose label is at least so much.
func (f factor) from(s span, label int64) int32 {
	return s.first + int32(rows.Search(int(s.len()), func(i int) bool { return int64(f.labels[int(s.first)+i]) >= label }))
}

func (f factor) matches(s span, label uint32) span {
	first := f.from(s, int64(label))
	return span{first, f.from(span{first, s.end}, int64(label)+1)}
}

// arcs returns a state's arcs that move alone, and those that need a match.
func (f factor) arcs(state int32, epsilons bool) (alone, matched span) {
	matched = span{f.splits[state], f.splits[state+1]}
	alone = span{matched.first, matched.first}
	if epsilons && matched.len() > 0 && f.labels[matched.first] == 0 {
		alone.end = f.from(matched, 1)
		matched.first = alone.end
	}
	return alone, matched
}

// An outlook is the ways out of a pair, which are numbered as moves: each arc that
// moves alone, and then each other arc of the side that has fewer, with all its matches.
type outlook struct {
	a, b               factor
	stateA, stateB     int32
	aloneA, aloneB     span
	matchedA, matchedB span
	begins             bool // b's epsilons forbid some of a's
}

func outlookOf(a, b factor, epsilons bool, pair int64) outlook {
	o := outlook{a: a, b: b, stateA: int32(pair >> 32), stateB: int32(uint32(pair) >> 1)}
	o.aloneA, o.matchedA = a.arcs(o.stateA, epsilons)
	o.aloneB, o.matchedB = b.arcs(o.stateB, epsilons)
	o.begins = o.aloneA.len() > 0
	if pair&1 != 0 {
		o.aloneA = span{}
	}
	if o.matchedA.len() == 0 { // b's epsilons would lead to a dead end
		o.aloneB = span{}
	}
	return o
}

func (o outlook) moves() int32 {
	return o.aloneA.len() + o.aloneB.len() + min(o.matchedA.len(), o.matchedB.len())
}

// A move is some arcs of the product. One side has a span, and the other one arc or None.
type move struct {
	a, b, arcs int32
	alongA     bool
}

func (o outlook) move(k int32) move {
	if k < o.aloneA.len() {
		return move{a: o.aloneA.first + k, b: None, arcs: 1}
	}
	if k -= o.aloneA.len(); k < o.aloneB.len() {
		return move{a: None, b: o.aloneB.first + k, arcs: 1}
	}
	if k -= o.aloneB.len(); o.matchedA.len() <= o.matchedB.len() {
		found := o.b.matches(o.matchedB, o.a.labels[o.matchedA.first+k])
		return move{a: o.matchedA.first + k, b: found.first, arcs: found.len()}
	}
	found := o.a.matches(o.matchedA, o.b.labels[o.matchedB.first+k])
	return move{a: found.first, b: o.matchedB.first + k, arcs: found.len(), alongA: true}
}

// arc returns one arc of a move, as an arc or None on each side, and the pair that it enters.
func (o outlook) arc(v move, i int32) (a, b int32, target int64) {
	if a, b = v.a, v.b+i; v.alongA {
		a, b = v.a+i, v.b
	}
	stateA, stateB := o.stateA, o.stateB
	if a != None {
		stateA = o.a.targets[a]
	}
	if b != None {
		stateB = o.b.targets[b]
	}
	return a, b, pairOf(stateA, stateB, a == None && o.begins)
}

// Ends is the start and the final state of each side of a product. If either is empty, the starts are None.
type Ends struct{ StartA, FinalA, StartB, FinalB int32 }

// FindPairs lists the final pair, and all that the start can reach, in no fixed order.
// Each product has a region of the list, and one twice as large of a table that starts
// free. Its count is None if they were too small.
func FindPairs(
	t simt.Thread, epsilons bool, splitsA, targetsA []int32, labelsA []uint32, splitsB, targetsB []int32, labelsB []uint32,
	ends []Ends, regions []int, table []Slot, pairs []int64, counts []int32,
) {
	m, length := newTeam(t), &simt.Shared[uint32](t, 1)[0]
	a, b, e := factor{splitsA, targetsA, labelsA}, factor{splitsB, targetsB, labelsB}, ends[t.Block()]
	first, end := regions[t.Block()], regions[t.Block()+1]
	pairs, table = pairs[first:end], table[2*first:2*end]
	room := uint32(len(pairs))
	add := func(pair int64) {
		if m.load(length) > room {
			return
		}
		switch added, crowded := m.addPair(table, pair); {
		case crowded:
			m.raise(length, room+1)
		case added:
			if i := m.add(length, 1); i < room {
				pairs[i] = pair
			}
		}
	}

	m.set(length, 0)
	if m.rank == 0 && e.StartA != None {
		add(pairOf(e.StartA, e.StartB, false))
		add(pairOf(e.FinalA, e.FinalB, false))
	}
	head, tail := uint32(0), m.read(length)
	for ; head < tail && tail <= room; head, tail = tail, m.read(length) {
		wave := pairs[head:tail]
		m.eachArc(int32(len(wave)), func(i int32) (int32, int32) {
			return 0, outlookOf(a, b, epsilons, wave[i]).moves()
		}, func(i, first, end int32) {
			o := outlookOf(a, b, epsilons, wave[i])
			for k := first; k < end; k++ {
				v := o.move(k)
				for j := range v.arcs {
					_, _, target := o.arc(v, j)
					add(target)
				}
			}
		})
	}
	if m.rank == 0 {
		if counts[t.Block()] = int32(tail); tail > room {
			counts[t.Block()] = None
		}
	}
}

// addPair takes a slot one half at a time, as some devices have no wider atomics. Only a
// thread that agrees with the first half may set the second, so the two make a pair that was offered.
func (m *team) addPair(table []Slot, pair int64) (added, crowded bool) {
	high, low := uint32(pair>>32)+1, uint32(pair)+1
	for i, tries := home(high*0x2545f491+low, table), 0; tries < longestProbe; i, tries = after(i, table), tries+1 {
		if old := m.fill(&table[i].key, high); old != 0 && old != high {
			continue
		}
		if old := m.fill(&table[i].value, low); old == 0 || old == low {
			return old == 0, false
		}
	}
	return false, true
}

// CountMoves gives the number of each pair's.
func CountMoves(
	t simt.Thread, epsilons bool, splitsA, targetsA []int32, labelsA []uint32, splitsB, targetsB []int32, labelsB []uint32,
	pairs []int64, counts []int32,
) {
	a, b := factor{splitsA, targetsA, labelsA}, factor{splitsB, targetsB, labelsB}
	for i := range t.Each(len(counts)) {
		counts[i] = outlookOf(a, b, epsilons, pairs[i]).moves()
	}
}

// CountArcs gives the number of each move's. The splits and ids are those of the moves among the pairs.
func CountArcs(
	t simt.Thread, epsilons bool, splitsA, targetsA []int32, labelsA []uint32, splitsB, targetsB []int32, labelsB []uint32,
	pairs []int64, moveSplits, moveIDs, counts []int32,
) {
	a, b := factor{splitsA, targetsA, labelsA}, factor{splitsB, targetsB, labelsB}
	for i := range t.Each(len(counts)) {
		source := moveIDs[i]
		counts[i] = outlookOf(a, b, epsilons, pairs[source]).move(int32(i) - moveSplits[source]).arcs
	}
}

// WriteArcs gives each arc's target, and its arc on each side. Each product's pairs are in order.
func WriteArcs(
	t simt.Thread, epsilons bool, splitsA, targetsA []int32, labelsA []uint32, splitsB, targetsB []int32, labelsB []uint32,
	pairs []int64, pairSplits, pairIDs, moveSplits, moveIDs, arcSplits, arcIDs, targets, arcsA, arcsB []int32,
) {
	a, b := factor{splitsA, targetsA, labelsA}, factor{splitsB, targetsB, labelsB}
	for i := range t.Each(len(targets)) {
		k := arcIDs[i]
		source := moveIDs[k]
		o := outlookOf(a, b, epsilons, pairs[source])
		arcA, arcB, target := o.arc(o.move(k-moveSplits[source]), int32(i)-arcSplits[k])
		arcsA[i], arcsB[i], targets[i] = arcA, arcB, position(pairs, pairSplits, pairIDs[source], target)
	}
}

// position returns where a word first stands in a sorted row.
func position(words []int64, splits []int32, row int32, word int64) int32 {
	first := splits[row]
	words = words[first:splits[row+1]]
	return first + int32(rows.Search(len(words), func(i int) bool { return words[i] >= word }))
}
