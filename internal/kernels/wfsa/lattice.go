package wfsa

import (
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// FindSources takes each lattice's links in order. It gives the row and the graph's state that each
// leaves, as a link holds a row and an arc, and by how much that state's number passes the last link's.
//
// It searches the graph's splits, since row ids would take memory for every arc, however few were used.
func FindSources(t simt.Thread, graphSplits []int32, links []int64, splits, ids []int32, places []int64, rises []int32) {
	placeOf := func(link int64) int64 {
		if link&partial != 0 {
			return link &^ partial
		}
		source := rows.Search(len(graphSplits)-1, func(state int) bool { return graphSplits[state+1] > int32(link) })
		return linkOf(int(link>>32), uint32(source))
	}
	for i := range t.Each(len(links)) {
		place, rise := placeOf(links[i]), int32(0)
		switch {
		case i == 0:
		case i == int(splits[ids[i]]):
			rise = 2 // past the final state of the lattice before
		case place != placeOf(links[i-1]):
			rise = 1
		}
		places[i], rises[i] = place, rise
	}
}

// WriteLattices is given the sums of those rises. It gives the lattice of each
// state; and each arc's target and score, and the graph's arc and the row that it came from.
func WriteLattices(
	t simt.Thread, classes int, graphTargets, labels []int32, weights, logProbs []float32, searches []Search,
	links, places []int64, splits, ids, sources, owners, targets, arcs, frames []int32, scores []float32,
) {
	for i := range t.Each(len(links)) {
		item, link := ids[i], links[i]
		row, last := int(link>>32), int(splits[item+1])-1
		arc, target, frame, score := int32(None), sources[last]+1, None, float32(0)
		if link&partial == 0 {
			arc = int32(link)
			score = weights[arc]
		}
		if row < searches[item].Frames {
			target = sources[position(places, splits, item, linkOf(row+1, uint32(graphTargets[arc])))]
			frame = searches[item].Row + row
			score += logProbs[frame*classes+int(labels[arc])]
		}
		targets[i], arcs[i], frames[i], scores[i] = target, arc, int32(frame), score
		if i == last || sources[i+1] != sources[i] {
			owners[sources[i]] = item
		}
		if i == last {
			owners[target] = item
		}
	}
}
