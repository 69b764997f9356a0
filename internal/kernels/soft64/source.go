// Package soft64 is IEEE 754 binary64 arithmetic in integers, for devices that
// have no float64. Each function takes and returns a float as its bits.
//
// Results are Go's: rounded to nearest even, with denormals. Which NaN comes out
// of arithmetic is as unspecified as it is there. Nothing here divides, indexes
// or shifts by a signed count, so nothing can fault.
package soft64

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed arithmetic.go compare.go convert.go format.go
var files embed.FS

func init() { source.RegisterRare(files) }
