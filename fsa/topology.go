package fsa

import "fmt"

// Linear returns the acceptor of one sequence, with scores of 0.
// A negative label is an error when the graph is used.
func Linear(labels []int32) Graph {
	g := Graph{States: len(labels) + 2, Arcs: make([]Arc, 0, len(labels)+1)}
	for i, label := range labels {
		g.link(int32(i), int32(i+1), label, 0)
	}
	g.link(int32(len(labels)), int32(len(labels)+1), Final, 0)
	return g
}

// A Topology is a rule for how frames spell tokens.
type Topology int

// In both topologies a token lasts one frame or more, and blanks may come anywhere.
const (
	Standard Topology = iota // a blank must part two equal tokens
	Modified                 // it need not, which takes far fewer arcs
)

func (t Topology) check() error {
	if t != Standard && t != Modified {
		return fmt.Errorf("fsa: the topology is %d; give Standard or Modified", t)
	}
	return nil
}

// maxTopologyArcs, which is 2.5 GiB of them, turns a mistaken
// size into an error before it exhausts the host's memory.
const maxTopologyArcs = 1 << 27

// CTCTopology returns the transducer from frames' labels to the tokens, from 1 to
// maxToken, that they spell. Its states and arcs are in the order of k2's ctc_topo.
//
// The standard form has (maxToken+1)(maxToken+2) arcs, and the modified
// one 4·maxToken+2. More than 2²⁷ is an error.
func CTCTopology(maxToken int, t Topology) (Graph, error) {
	if err := t.check(); err != nil {
		return Graph{}, err
	}
	m := float64(maxToken) // which cannot overflow
	arcs, build, advice := (m+1)*(m+2), standardTopology, "; the Modified one is far smaller"
	if t == Modified {
		arcs, build, advice = 4*m+2, modifiedTopology, ""
	}
	switch {
	case maxToken < 0:
		return Graph{}, fmt.Errorf("fsa: the highest token is %d, which is negative", maxToken)
	case arcs > maxTopologyArcs:
		return Graph{}, fmt.Errorf("fsa: a topology of %d tokens has %.3g arcs, and the limit is %d%s", maxToken, arcs, maxTopologyArcs, advice)
	}
	g := Graph{States: maxToken + 2, Arcs: make([]Arc, 0, int(arcs)), Transducer: true}
	build(&g, int32(maxToken+1))
	return g, nil
}

// standardTopology's states remember the last frame's label.
func standardTopology(g *Graph, final int32) {
	for last := range final {
		for label := range final {
			if label == last {
				g.link(last, label, label, Epsilon)
			} else {
				g.link(last, label, label, label)
			}
		}
		g.link(last, final, Final, Final)
	}
}

// modifiedTopology leaves state 0 only for a token that lasts several frames.
func modifiedTopology(g *Graph, final int32) {
	for label := range final {
		g.link(0, 0, label, label)
	}
	for token := int32(1); token < final; token++ {
		g.link(0, token, token, token)
	}
	g.link(0, final, Final, Final)
	for token := int32(1); token < final; token++ {
		g.link(token, token, token, Epsilon)
		g.link(token, 0, token, Epsilon)
	}
}

// CTCGraph returns the transducer from frames' labels to one transcript, whose
// tokens are 1 or more. State 2i is the blank before token i, and 2i+1 is that
// token. The arcs are in the order of k2's ctc_graph.
func CTCGraph(tokens []int32, t Topology) (Graph, error) {
	if err := t.check(); err != nil {
		return Graph{}, err
	}
	g := Graph{States: 2*len(tokens) + 2, Arcs: make([]Arc, 0, 5*len(tokens)+2), Transducer: true}
	for i, token := range tokens {
		if token <= Epsilon {
			return Graph{}, fmt.Errorf("fsa: token %d of the transcript is %d; tokens start at 1, as 0 is the blank", i, token)
		}
		next := int32(Final)
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		blank, state := int32(2*i), int32(2*i+1)
		g.link(blank, blank, Epsilon, Epsilon)
		g.link(blank, state, token, token)
		g.link(state, state+1, Epsilon, Epsilon)
		g.link(state, state, token, Epsilon)
		if next != token || t == Modified {
			g.link(state, state+2, next, next)
		}
	}
	blank := int32(2 * len(tokens))
	g.link(blank, blank, Epsilon, Epsilon)
	g.link(blank, blank+1, Final, Final)
	return g, nil
}

// link appends an arc of score 0.
func (g *Graph) link(source, target, label, aux int32) {
	g.Arcs = append(g.Arcs, Arc{Source: source, Target: target, Label: label, Aux: aux})
}
