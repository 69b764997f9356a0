package fsa_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/ragged"
)

// network returns one item's log-probabilities: four frames of the blank and two tokens.
func network(q *device.Queue) array.Expr[float32] {
	probabilities, _ := array.From(q, []float32{ // the array carries any error
		0.1, 0.8, 0.1,
		0.2, 0.7, 0.1,
		0.6, 0.1, 0.3,
		0.1, 0.1, 0.8,
	}, 1, 4, 3)
	return array.Log(probabilities)
}

func ExampleCTCLoss() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	loss, gradient, _ := fsa.CTCLoss(network(q), nil, [][]int32{{1, 2}})
	losses, _ := loss.ToSlice()
	first, err := gradient.Slice("0, 0").ToSlice()
	fmt.Printf("%.4f %.2f %v\n", losses, first, err)
	// Output: [0.3991] [-0.09 -0.91 0.00] <nil>
}

func ExampleAlign() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	alignments, err := fsa.Align(network(q), nil, [][]int32{{1, 2}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%.4f %v\n", math.Exp(alignments[0].Score), alignments[0].Tokens)
	// Output: 0.2688 [{0 2} {3 4}]
}

// Decoding is a pruned intersection with a graph, and the lattice's best path.
func ExampleIntersectDense() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	topology, _ := fsa.CTCTopology(2, fsa.Standard)
	graph, _ := fsa.From(q, topology)
	lattice, _, _ := fsa.IntersectDense(graph, network(q), nil, fsa.Pruning{SearchBeam: 20, OutputBeam: 8})
	best, _ := lattice.ShortestPath()
	outputs, _ := ragged.New(best.Shape(), best.AuxLabels()).RemoveAxis(1) // the states
	tokens, _ := outputs.RemoveLessEqual(fsa.Epsilon)
	fmt.Println(tokens.ToSlices())
	// Output: [[1 2]] <nil>
}

func ExampleCompose() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	read := func(text string) *fsa.Batch {
		g, _ := fsa.Read(strings.NewReader(text), fsa.Format{Transducer: true})
		b, _ := fsa.From(q, g)
		return b
	}
	composed, _ := fsa.Compose(read("0 1 1 5 0.5\n0 1 2 6 1\n1 2 -1 -1 0\n2"), read("0 1 6 9 2\n1 2 -1 -1 0\n2"))
	graphs, err := composed.ToGraphs()
	if err == nil {
		err = graphs[0].Write(os.Stdout, fsa.Format{})
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// 0 1 2 9 3
	// 1 2 -1 -1 0
	// 2
}

func ExampleBatch_ShortestPath() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	g, _ := fsa.Read(strings.NewReader("0 1 7 0.5\n0 1 8 2\n1 2 -1 1\n2"), fsa.Format{})
	b, _ := fsa.From(q, g)
	best, _ := b.ShortestPath()
	fmt.Println(best.Labels().ToSlice())
	fmt.Println(b.TotalScores(fsa.Tropical))
	// Output:
	// [8 -1] <nil>
	// [3.] <nil>
}
