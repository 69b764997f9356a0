// Package bounds checks the indexes that users give in arrays.
//
// Unlike our other device code it is not trusted, so every device keeps its check,
// and a kernel that calls it pays for no other.
package bounds

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed bounds.go
var files embed.FS

func init() { source.RegisterChecked(files) }
