package graph

import (
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/primitive"
)

// Put gives a node to a new array or expression, which another package is making.
func Put(array interface{ put(*Node) }, n *Node) { array.put(n) }

func (h *Handle) put(n *Node) { h.node = n }

// View returns a leaf on an operand's elements, so that a Consumer can launch an ordinary kernel.
func View(q *engine.Queue, o primitive.Operand) *Node {
	n := leaf(o.Type, o.Layout, q)
	n.buffer = o.Buffer
	return n
}
