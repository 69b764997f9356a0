// Package other is a kernel library that registers itself.
package other

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }

func Cube(x int) int { return x * x * x }
