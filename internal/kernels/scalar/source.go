package scalar

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed scalar.go bits.go gelu.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
