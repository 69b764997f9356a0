// Package sorting holds the stable sorts: by radix for one long row, and by
// merging for many rows, or for a user's comparator.
//
// Keys are unsigned words, whose meaning only the order knows.
package sorting

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed block.go digits.go group.go merge.go passes.go radix.go short.go tiles.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
