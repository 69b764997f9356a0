// Package fsa is weighted acceptors and transducers on any device, with the
// conventions of k2: CTC loss, forced alignment and lattice decoding.
//
// # Graphs and batches
//
// A [Graph] is one automaton in Go's memory, which is read, written and built
// there. [From] puts some on a device as a [Batch], where the algorithms run.
//
// State 0 starts. The last state is the only final one, and no arc leaves it. The
// arcs that enter it, and no others, have the label [Final]. Scores add along a
// path, and higher is better. An automaton with no states accepts nothing.
//
// A batch's states and arcs are numbered straight through, as the items of its
// [Batch.Shape] are. Arrays with a value for each state or arc, and arc maps,
// use those numbers.
//
// # Ownership and errors
//
// Whatever returns a batch or an array makes new memory, which Free returns to
// the device. A result that could not be made carries the error, so it is safe
// to use and to free, and a chain needs one check.
package fsa
