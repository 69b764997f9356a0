// Package wfsa is the device code of weighted automata.
//
// Their algorithms advance in steps, each of which depends on the last: the waves
// of a search, or the frames of an utterance. So a kernel gives each automaton a
// block, whose barriers part the steps, and the host need not watch. A block of
// one thread makes the same kernel a plain serial algorithm, which suits a CPU.
package wfsa

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed align.go beam.go ctc.go lattice.go product.go progress.go scores.go search.go table.go team.go trace.go waves.go wide.go
var files embed.FS

func init() { source.RegisterRare(files) }
