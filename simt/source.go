//go:build !anywarp_device

package simt

import (
	"embed"

	"github.com/anywarp/anywarp/internal/source"
)

//go:embed atomic.go device.go float16.go math*.go thread.go warp.go
var files embed.FS

func init() { source.RegisterTrusted(files) }
