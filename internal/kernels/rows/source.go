// Package rows is device code's view of a sequence that is cut into rows.
package rows

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed rows.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
