// Pagerank prints the ten highest-ranked nodes of a directed graph, as lines of
// "ID SCORE". Every device gives the same digits, and ties go to the lower id.
//
//	go run ./examples/pagerank [-device F] FILE
//
// Each line of the file is an edge: the ids of its source and its target, which
// are any whole numbers from 0 to 2^64 - 1, with spaces, tabs, commas or
// semicolons between them. Comments, a header and other columns are passed over,
// but a header that names source and target (or from and to) picks the columns.
//
// The damping is 0.85. Repeated edges count once, and a node with no edges out
// spreads its rank over all.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/anywarp/anywarp/device"
)

var filter = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")

func main() {
	log.SetFlags(0)
	log.SetPrefix("pagerank: ")
	flag.Parse()
	path := flag.Arg(0)
	if path != "" { // flags may follow the file, too
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // exits on an error
	}
	if path == "" || flag.NArg() > 0 {
		log.Fatal("give one file of edges: pagerank [-device F] FILE")
	}
	if err := run(path); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	edges, err := parseEdges(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, note := range edges.notes {
		log.Printf("%s: %s", path, note)
	}

	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()

	best, err := top(q, edges, 10)
	for _, node := range best {
		fmt.Printf("%d %.*f\n", node.id, decimals(node.score), node.score)
	}
	return err
}

// decimals is eight, or as many as give six significant digits.
func decimals(score float64) int { return max(8, 5-int(math.Floor(math.Log10(score)))) }
