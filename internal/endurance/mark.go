package endurance

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed mark.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Mark sets the element at some index, which the tests put out of range.
func Mark(t simt.Thread, x []int32, index int) {
	for range t.Each(1) {
		x[index] = 1
	}
}
