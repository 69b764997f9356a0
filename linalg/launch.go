package linalg

import (
	"embed"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/kernel"
)

// Generic code that names a generic kernel wraps it in a function of its own file.
//
//go:embed kernels.go csr.go solve_iterate.go
var sources embed.FS

func init() { kernel.Register(sources) }

// launch is not try.Launch, because "anywarp build" finds these kernels by reading this package, and does not read that one.
func launch(q *device.Queue, fn any, items int, args ...any) error {
	k, err := kernel.New(fn)
	if err != nil {
		return err
	}
	return k.Launch(q, kernel.Over(items), args...)
}
