package fsa

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// A textArc is an arc, or a final state's score, and the line that gave it.
type textArc struct {
	Arc
	line int
}

// Read reads one automaton. It passes over blank lines, and those that start with #.
// A text with nothing else is the empty graph. An error names the line at fault.
//
// States keep their numbers in k2's format. In OpenFst's, the start becomes
// state 0, the others follow in order without gaps, and each final state gets
// an arc to a new last one.
func Read(r io.Reader, f Format) (Graph, error) {
	var arcs []textArc
	err := eachLine(r, func(line int, fields []string) error {
		if fields[0][0] == '#' {
			return nil
		}
		parse := f.parseArc
		if len(fields) < 3 {
			parse = f.parseFinal
		}
		arc, err := parse(fields)
		arcs = append(arcs, textArc{arc, line})
		return err
	})
	switch {
	case err != nil:
		return Graph{}, err
	case len(arcs) == 0:
		return Graph{Transducer: f.Transducer}, nil
	case f.OpenFst:
		return f.fromOpenFst(arcs)
	}
	return f.fromK2(arcs)
}

func (f Format) fromK2(arcs []textArc) (Graph, error) {
	end := slices.IndexFunc(arcs, textArc.isFinalState)
	if end < 0 {
		return Graph{}, atLine(arcs[len(arcs)-1].line, errors.New("the text ends without a line that holds the final state alone"))
	}
	final := arcs[end]
	switch {
	case end+1 < len(arcs):
		return Graph{}, atLine(arcs[end+1].line, fmt.Errorf("nothing may follow the final state, which is on line %d%s", final.line, tryOpenFst))
	case final.Source == 0:
		return Graph{}, atLine(final.line, errors.New("state 0 starts, so it cannot be the final state"+tryOpenFst))
	}
	arcs = arcs[:end]
	advice := tryOpenFst
	if slices.ContainsFunc(arcs, textArc.isFinalArc) {
		advice = ""
	}
	for i := 1; i < len(arcs); i++ {
		if arcs[i].Source < arcs[i-1].Source {
			return Graph{}, atLine(arcs[i].line, fmt.Errorf("an arc leaves state %d after one that leaves state %d, but sources must not decrease%s", arcs[i].Source, arcs[i-1].Source, advice))
		}
	}
	return f.assemble(int(final.Source)+1, arcs, advice)
}

func (f Format) fromOpenFst(arcs []textArc) (Graph, error) {
	states := renumberStates(arcs)
	// As in fstcompile, a state's last line counts, and an infinite cost says that it is not final.
	finals := map[int32]textArc{}
	for _, arc := range arcs {
		if arc.isFinalState() {
			finals[arc.Source] = arc
		}
	}
	arcs = slices.DeleteFunc(arcs, func(arc textArc) bool {
		return arc.isFinalState() && (arc.line != finals[arc.Source].line || math.IsInf(float64(arc.Score), -1))
	})

	if first := slices.IndexFunc(arcs, textArc.isFinalArc); first >= 0 {
		// k2 prints costs on request, but keeps its final arcs and its final state.
		if final, ok := finals[int32(states-1)]; !ok || len(finals) > 1 || final.Score != 0 {
			return Graph{}, atLine(arcs[first].line, errors.New("the label -1 needs the highest state to be the only final one, with no cost"))
		}
		arcs = slices.DeleteFunc(arcs, textArc.isFinalState)
	} else {
		for i := range arcs {
			if arcs[i].isFinalState() {
				arcs[i].Target = int32(states)
			}
		}
		states++
	}
	slices.SortStableFunc(arcs, func(a, b textArc) int { return cmp.Compare(a.Source, b.Source) })
	return f.assemble(states, arcs, "")
}

// renumberStates puts the first arc's source first, closes the gaps among the other states, and counts them all.
func renumberStates(arcs []textArc) int {
	start := arcs[0].Source
	others := make([]int32, 0, 2*len(arcs))
	for _, arc := range arcs {
		others = append(others, arc.Source, arc.Target)
	}
	others = slices.DeleteFunc(others, func(state int32) bool { return state == start || state == noTarget })
	slices.Sort(others)
	others = slices.Compact(others)
	renumber := func(state int32) int32 {
		switch state {
		case start:
			return 0
		case noTarget:
			return noTarget
		}
		i, _ := slices.BinarySearch(others, state)
		return int32(i + 1)
	}
	for i, arc := range arcs {
		arcs[i].Source, arcs[i].Target = renumber(arc.Source), renumber(arc.Target)
	}
	return len(others) + 1
}

// assemble checks arcs that are in order, and adds the advice to an error.
func (f Format) assemble(states int, arcs []textArc, advice string) (Graph, error) {
	g := Graph{States: states, Arcs: slices.Grow([]Arc(nil), len(arcs)), Transducer: f.Transducer}
	for _, arc := range arcs {
		if err := g.checkArc(arc.Arc); err != nil {
			return Graph{}, atLine(arc.line, fmt.Errorf("%w%s", err, advice))
		}
		g.Arcs = append(g.Arcs, arc.Arc)
	}
	return g, nil
}

func (a textArc) isFinalState() bool { return a.Target == noTarget }
func (a textArc) isFinalArc() bool   { return a.Target != noTarget && a.Label == Final }
