// Package prelude is the device code that every generated program imports.
package prelude

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }
