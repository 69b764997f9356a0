package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/device"
)

// plainRanks is PageRank in float64, over maps.
func plainRanks(edges edgeList) map[uint64]float64 {
	links, ranks := map[uint64][]uint64{}, map[uint64]float64{}
	for i, source := range edges.sources {
		target := edges.targets[i]
		ranks[source], ranks[target] = 0, 0
		if !slices.Contains(links[source], target) {
			links[source] = append(links[source], target)
		}
	}
	for range 300 {
		next, unspent := map[uint64]float64{}, 1.0
		for source, targets := range links {
			unspent -= 0.85 * ranks[source]
			for _, target := range targets {
				next[target] += 0.85 * ranks[source] / float64(len(targets))
			}
		}
		for id := range ranks {
			ranks[id] = next[id] + unspent/float64(len(ranks))
		}
	}
	return ranks
}

func TestEveryDeviceMatchesPlainGo(t *testing.T) {
	// The ids span all 64 bits. There are hubs, loops, repeats and dangling nodes.
	var edges edgeList
	random := rand.New(rand.NewPCG(1, 2))
	id := func(node int) uint64 { return uint64(node) * 0x9e3779b97f4a7c15 }
	for range 600 {
		edges.sources = append(edges.sources, id(5+random.IntN(90)))
		edges.targets = append(edges.targets, id(random.IntN(1+random.IntN(80))))
	}
	want := plainRanks(edges)

	var first []scored
	for _, filter := range []string{"host", "sim32", "sim64"} {
		q, err := device.Open(filter)
		if err != nil {
			t.Fatal(err)
		}
		got, err := top(q, edges, 1000)
		q.Close()
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s: got %d nodes, %v; want %d", filter, len(got), err, len(want))
		}
		if first == nil {
			first = got
		}
		if !slices.Equal(got, first) {
			t.Errorf("%s differs from host", filter)
		}
	}
	for i, node := range first {
		if math.Abs(node.score-want[node.id]) > 2e-12 {
			t.Errorf("node %d has %v, want %v", node.id, node.score, want[node.id])
		}
		if above := first[max(i-1, 0)]; above.score < node.score || above.score == node.score && above.id > node.id {
			t.Errorf("%v comes before %v", above, node)
		}
	}
}
