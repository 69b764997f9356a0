package mathcheck

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed device.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
