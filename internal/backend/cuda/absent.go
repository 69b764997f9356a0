//go:build nogpu || !(linux || windows) || !(amd64 || arm64)

package cuda

import (
	"fmt"
	"runtime"

	"github.com/anywarp/anywarp/internal/backend"
)

// Devices reports why this build cannot use NVIDIA GPUs.
func Devices() ([]backend.Device, error) {
	switch platform := runtime.GOOS + "/" + runtime.GOARCH; platform {
	case "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64":
		return nil, fmt.Errorf("cuda: %w: this program was built with -tags nogpu", backend.ErrAbsent)
	default:
		return nil, fmt.Errorf("cuda: %w: NVIDIA's driver is not supported on %s", backend.ErrAbsent, platform)
	}
}
