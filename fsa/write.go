package fsa

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

// Write writes g as text, from which [Read] gets the same scores exactly. It is g
// that decides whether there are aux labels, not f.Transducer. Nothing is written
// if g is not valid, or if a table lacks one of its labels.
//
// In OpenFst's format, a final arc becomes its source's final cost. A state has
// only one of those, so its further final arcs become epsilon arcs to a state that
// is final at no cost, which keeps every path in either semiring.
func (g Graph) Write(w io.Writer, f Format) error {
	if err := g.check(); err != nil {
		return fmt.Errorf("fsa: cannot write the graph: %w", err)
	}
	if g.States == 0 {
		return nil
	}
	var lines []Arc
	if f.OpenFst {
		lines = g.openFstLines()
	} else {
		lines = append(append(lines, g.Arcs...), Arc{Source: int32(g.States - 1), Target: noTarget})
	}
	f.Transducer = g.Transducer
	for _, line := range lines {
		if err := f.checkSymbols(line); err != nil {
			return fmt.Errorf("fsa: cannot write an arc from state %d: %w", line.Source, err)
		}
	}
	out := newTextWriter(w)
	for _, line := range lines {
		f.printLine(out, line)
	}
	return out.Flush()
}

// openFstLines returns the arcs and final states of g in OpenFst's terms.
func (g Graph) openFstLines() []Arc {
	lines := make([]Arc, 0, len(g.Arcs)+2)
	if len(g.Arcs) == 0 || g.Arcs[0].Source != 0 {
		// The start needs the first line, and this one says only that it is not final.
		lines = append(lines, Arc{Target: noTarget, Score: float32(math.Inf(-1))})
	}
	lastWithCost, finalIsUsed := int32(-1), false
	for _, arc := range g.Arcs {
		switch {
		case arc.Label == Final && arc.Source == lastWithCost:
			arc.Label, arc.Aux, finalIsUsed = Epsilon, Epsilon, true
		case arc.Label == Final:
			arc.Target, lastWithCost = noTarget, arc.Source
		}
		lines = append(lines, arc)
	}
	if finalIsUsed {
		lines = append(lines, Arc{Source: int32(g.States - 1), Target: noTarget})
	}
	return lines
}

func (f Format) checkSymbols(line Arc) error {
	if line.Target == noTarget {
		return nil
	}
	if err := f.Symbols.checkLabel(line.Label, "Symbols"); err != nil || !f.Transducer {
		return err
	}
	return f.AuxSymbols.checkLabel(line.Aux, "AuxSymbols")
}

// checkLabel says why a label would not be read back through the Format's table named option.
func (s *Symbols) checkLabel(label int32, option string) error {
	if label == Final {
		if _, taken := s.Label("-1"); taken {
			return fmt.Errorf("-1 marks final arcs in the format of k2, but is a symbol in Format.%s", option)
		}
	} else if _, ok := s.Symbol(label); !ok && s != nil {
		return fmt.Errorf("the label %d is not in Format.%s", label, option)
	}
	return nil
}

func (f Format) printLine(out textWriter, line Arc) {
	gap := " "
	if f.OpenFst {
		gap = "\t"
	}
	out.printf("%d", line.Source)
	if line.Target != noTarget {
		out.printf("%s%d%s%s", gap, line.Target, gap, f.Symbols.spell(line.Label))
		if f.Transducer {
			out.printf("%s%s", gap, f.AuxSymbols.spell(line.Aux))
		}
	}
	switch {
	case f.OpenFst && line.Score != 0:
		out.printf("%s%s", gap, spellScore(-line.Score))
	case !f.OpenFst && line.Target != noTarget:
		out.printf("%s%s", gap, spellScore(line.Score))
	}
	out.printf("\n")
}

// spellScore gives the fewest digits that identify x, and infinities as k2 and OpenFst print them.
func spellScore(x float32) string {
	switch {
	case math.IsInf(float64(x), 1):
		return "Infinity"
	case math.IsInf(float64(x), -1):
		return "-inf"
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}
