// Package selection holds the kernels that pick elements: by index, by a mask,
// by searching, or as the first few in an order.
//
// Elements are unsigned words, and no block waits for another.
package selection

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed compact.go lookup.go top.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
