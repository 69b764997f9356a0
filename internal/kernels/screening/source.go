// Package screening is the device code that admits users' ids of experts.
//
// Like package bounds it is not trusted, so every device keeps its checks. Package experts relies on them.
package screening

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed screen.go
var files embed.FS

func init() { source.RegisterChecked(files) }
