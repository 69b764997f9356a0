package fsa

import (
	"fmt"
	"io"
	"strings"

	"github.com/anywarp/anywarp/internal/quote"
)

// WriteDot writes a drawing of g for Graphviz's dot. An arc reads label:aux/score,
// with symbols where the tables, which may be nil, have them. The start is bold and
// the final state is ringed. Other states are drawn only if an arc touches them.
func (g Graph) WriteDot(w io.Writer, symbols, auxSymbols *Symbols) error {
	if err := g.check(); err != nil {
		return fmt.Errorf("fsa: cannot draw the graph: %w", err)
	}
	// Graphviz expands backslashes and HTML entities even between quotes.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	out := newTextWriter(w)
	out.printf("digraph {\n\trankdir=LR\n\tnode [shape=circle]\n")
	if g.States > 0 {
		out.printf("\t0 [style=bold]\n\t%d [shape=doublecircle]\n", g.States-1)
	}
	for _, arc := range g.Arcs {
		text := symbols.spell(arc.Label)
		if g.Transducer {
			text += ":" + auxSymbols.spell(arc.Aux)
		}
		text += "/" + spellScore(arc.Score)
		out.printf("\t%d -> %d [label=\"%s\"]\n", arc.Source, arc.Target, escape.Replace(quote.Line(text)))
	}
	out.printf("}\n")
	return out.Flush()
}
