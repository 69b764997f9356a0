package math64

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed arc.go erf.go exp.go float.go gamma.go log.go mod.go pair.go pow.go trig.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
