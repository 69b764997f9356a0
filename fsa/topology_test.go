package fsa_test

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/fsa"
)

func TestTopologiesInK2sOrder(t *testing.T) {
	built := func(g fsa.Graph, err error) fsa.Graph {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	for _, test := range []struct {
		g    fsa.Graph
		want string // without the scores, which are 0
	}{
		{fsa.Linear(nil), "0 1 -1;1"},
		{fsa.Linear([]int32{4, 0}), "0 1 4;1 2 0;2 3 -1;3"},
		{built(fsa.CTCTopology(0, fsa.Standard)), "0 0 0 0;0 1 -1 -1;1"},
		{built(fsa.CTCTopology(0, fsa.Modified)), "0 0 0 0;0 1 -1 -1;1"},
		{built(fsa.CTCTopology(1, fsa.Standard)), "0 0 0 0;0 1 1 1;0 2 -1 -1;1 0 0 0;1 1 1 0;1 2 -1 -1;2"},
		{built(fsa.CTCTopology(2, fsa.Modified)), "0 0 0 0;0 0 1 1;0 0 2 2;0 1 1 1;0 2 2 2;0 3 -1 -1;1 1 1 0;1 0 1 0;2 2 2 0;2 0 2 0;3"},
		{built(fsa.CTCGraph(nil, fsa.Standard)), "0 0 0 0;0 1 -1 -1;1"},
		{built(fsa.CTCGraph([]int32{7, 7}, fsa.Standard)), "0 0 0 0;0 1 7 7;1 2 0 0;1 1 7 0;2 2 0 0;2 3 7 7;3 4 0 0;3 3 7 0;3 5 -1 -1;4 4 0 0;4 5 -1 -1;5"},
		{built(fsa.CTCGraph([]int32{7, 7}, fsa.Modified)), "0 0 0 0;0 1 7 7;1 2 0 0;1 1 7 0;1 3 7 7;2 2 0 0;2 3 7 7;3 4 0 0;3 3 7 0;3 5 -1 -1;4 4 0 0;4 5 -1 -1;5"},
	} {
		if text, want := textOf(t, test.g, fsa.Format{}), strings.ReplaceAll(test.want, ";", " 0\n")+"\n"; text != want {
			t.Errorf("got\n%swant\n%s", text, want)
		}
	}
}

// transduce returns the output of each path from a state that reads the frames and ends.
func transduce(g fsa.Graph, state int32, frames, output []int32) (outputs []string) {
	for _, arc := range g.Arcs {
		switch {
		case arc.Source != state:
		case len(frames) == 0 && arc.Label == fsa.Final:
			outputs = append(outputs, fmt.Sprint(slices.DeleteFunc(slices.Clone(output), func(l int32) bool { return l == 0 })))
		case len(frames) > 0 && arc.Label == frames[0]:
			outputs = append(outputs, transduce(g, arc.Target, frames[1:], append(output, arc.Aux))...)
		}
	}
	return outputs
}

// Frames spell a transcript when their repeats are merged and their blanks dropped.
func TestStandardTopologySpells(t *testing.T) {
	topology, _ := fsa.CTCTopology(2, fsa.Standard)
	transcript := []int32{1, 2, 2}
	graph, _ := fsa.CTCGraph(transcript, fsa.Standard)
	for code := range int32(3 * 3 * 3 * 3 * 3 * 3) {
		frames := make([]int32, 6)
		for i := range frames {
			frames[i], code = code%3, code/3
		}
		spelled := slices.DeleteFunc(slices.Compact(slices.Clone(frames)), func(l int32) bool { return l == 0 })
		want := []string{fmt.Sprint(spelled)}
		if outputs := transduce(topology, 0, frames, nil); !slices.Equal(outputs, want) {
			t.Errorf("the topology turns %v into %v, not %v", frames, outputs, want)
		}
		if !slices.Equal(spelled, transcript) {
			want = nil
		}
		if outputs := transduce(graph, 0, frames, nil); !slices.Equal(outputs, want) {
			t.Errorf("the graph turns %v into %v, not %v", frames, outputs, want)
		}
	}
}

func TestTopologyErrors(t *testing.T) {
	only := func(_ fsa.Graph, err error) error { return err }
	for want, err := range map[string]error{
		"is -1, which is negative":         only(fsa.CTCTopology(-1, fsa.Modified)),
		"Modified one is far smaller":      only(fsa.CTCTopology(50000, fsa.Standard)),
		"the limit is":                     only(fsa.CTCTopology(math.MaxInt, fsa.Modified)),
		"the topology is 2":                only(fsa.CTCTopology(3, 2)),
		"the topology is -1":               only(fsa.CTCGraph(nil, -1)),
		"token 1 of the transcript is 0;":  only(fsa.CTCGraph([]int32{3, 0}, fsa.Standard)),
		"token 0 of the transcript is -1;": only(fsa.CTCGraph([]int32{-1}, fsa.Modified)),
		"arc 1: its label is -1":           fsa.Linear([]int32{3, -1}).Write(io.Discard, fsa.Format{}),
	} {
		wantTextError(t, err, want)
	}
}
