package fsa

import (
	"errors"
	"fmt"
	"math"
)

// The labels that have a meaning of their own.
const (
	Epsilon = 0  // no symbol; to a network, the blank
	Final   = -1 // on the arcs that enter the final state, and on no others
)

// An Arc leads from one state to another. States are numbered from 0 within their graph.
type Arc struct {
	Source, Target int32
	Label          int32
	Aux            int32   // a transducer's output, which is [Final] where the label is
	Score          float32 // higher is better
}

// A Graph is one acceptor or transducer in Go's memory. State 0 starts, and the
// last state is the only final one. The zero Graph is empty, and accepts nothing.
type Graph struct {
	States     int
	Arcs       []Arc // in order of their sources
	Transducer bool  // whether the arcs' Aux count
}

// check returns the first way in which g breaks the conventions.
func (g Graph) check() error {
	if g.States < 0 || g.States == 1 || g.States > math.MaxInt32 {
		return fmt.Errorf("it has %d states; give none, or from 2 (a start and a final state) to %d", g.States, math.MaxInt32)
	}
	for i, arc := range g.Arcs {
		if err := g.checkArc(arc); err != nil {
			return fmt.Errorf("arc %d: %w", i, err)
		}
		if i > 0 && arc.Source < g.Arcs[i-1].Source {
			return fmt.Errorf("arc %d leaves state %d, after one that leaves state %d; put the arcs in order of their sources", i, arc.Source, g.Arcs[i-1].Source)
		}
	}
	return nil
}

func (g Graph) checkArc(arc Arc) error {
	final := int32(g.States - 1)
	switch {
	case arc.Source < 0 || arc.Source > final || arc.Target < 0 || arc.Target > final:
		return fmt.Errorf("it goes from state %d to state %d, and there are %d states", arc.Source, arc.Target, g.States)
	case arc.Source == final:
		return fmt.Errorf("it leaves state %d, which is the final one", final)
	case arc.Target == final && arc.Label != Final:
		return fmt.Errorf("it enters the final state %d, so its label must be -1, not %d", final, arc.Label)
	case arc.Target != final && arc.Label < 0:
		return fmt.Errorf("its label is %d; the only negative label is -1, on arcs that enter the final state %d", arc.Label, final)
	case g.Transducer && (arc.Aux < Final || (arc.Aux == Final) != (arc.Label == Final)):
		return fmt.Errorf("its label is %d and its aux label %d; either both are -1, or neither is negative", arc.Label, arc.Aux)
	case math.IsNaN(float64(arc.Score)):
		return errors.New("its score is NaN")
	case math.IsInf(float64(arc.Score), 1):
		return errors.New("its score is +Inf")
	}
	return nil
}
