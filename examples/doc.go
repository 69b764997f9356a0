// Package examples holds small, complete programs, each to be run with go run:
//
//   - pi is the README's program, and the shortest.
//   - kmeans clusters a matrix, with fused expressions and a kernel of its own.
//   - heat steps a stencil that is written with slices.
//   - wake simulates the flow past a cylinder, and draws its vortices in a PNG file.
//   - pagerank ranks a graph, with sorting, searching and ragged rows.
//   - solve solves a sparse system from a Matrix Market file.
//   - search serves concurrent queries against one shared array.
//   - align finds the CTC loss of a transcript, and the frames of its tokens.
//   - experts runs a mixture-of-experts layer from a GGUF file, split between a GPU and the CPU.
package examples
