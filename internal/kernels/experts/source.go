// Package experts is the device code of a mixture of experts, whose weights stay as their file stores them.
//
// An assignment is one of a token's choices of an expert. It takes two projections: a gated one
// from the token to the intermediate values, and a plain one back. A slot is an expert's place on the device.
package experts

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed blocks.go project.go tiles.go
var files embed.FS

func init() { source.RegisterRare(files) }
