// Package scan holds the kernels that scan and reduce rows of any lengths.
//
// Work is shared out in tiles, which pay no heed to where rows start. Elements
// are unsigned words, whose meaning only the inlined operator knows.
package scan

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed chain.go cut.go fold.go scan.go tile.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
