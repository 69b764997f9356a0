// Package planted holds kernels with a fault each, which their last argument
// mends. A comment names each line that a report should give.
package planted

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
)

// Sources lets tests find the named lines.
//
//go:embed *.go
var Sources embed.FS

func init() { kernel.Register(Sources) }
