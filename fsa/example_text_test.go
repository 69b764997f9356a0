package fsa_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/anywarp/anywarp/fsa"
)

// OpenFst's text, with symbols and costs, becomes k2's, with numbers and scores.
func ExampleRead() {
	words, err := fsa.ReadSymbols(strings.NewReader("<eps> 0\nyes 1\nno 2\n"))
	if err != nil {
		log.Fatal(err)
	}
	const text = `
		0 1 yes 0.5
		0 1 no  1.5
		1 0.25`
	g, err := fsa.Read(strings.NewReader(text), fsa.Format{OpenFst: true, Symbols: words})
	if err != nil {
		log.Fatal(err)
	}
	if err := g.Write(os.Stdout, fsa.Format{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 1 1 -0.5
	// 0 1 2 -1.5
	// 1 2 -1 -0.25
	// 2
}

func ExampleRead_error() {
	_, err := fsa.Read(strings.NewReader("0 1 5 7 0.5\n1 2 -1 -1 0\n2\n"), fsa.Format{})
	fmt.Println(err)
	// Output:
	// fsa: line 1: it ends in "7 0.5", where only a score may be; if this is a transducer, set Format.Transducer
}

func ExampleGraph_WriteDot() {
	var words fsa.Symbols
	if err := words.Add("hello", 1); err != nil {
		log.Fatal(err)
	}
	if err := fsa.Linear([]int32{1}).WriteDot(os.Stdout, &words, nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// digraph {
	// 	rankdir=LR
	// 	node [shape=circle]
	// 	0 [style=bold]
	// 	2 [shape=doublecircle]
	// 	0 -> 1 [label="hello/0"]
	// 	1 -> 2 [label="-1/0"]
	// }
}

func ExampleCTCGraph() {
	g, err := fsa.CTCGraph([]int32{7}, fsa.Standard)
	if err != nil {
		log.Fatal(err)
	}
	if err := g.Write(os.Stdout, fsa.Format{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 0 0 0 0
	// 0 1 7 7 0
	// 1 2 0 0 0
	// 1 1 7 0 0
	// 1 3 -1 -1 0
	// 2 2 0 0 0
	// 2 3 -1 -1 0
	// 3
}
