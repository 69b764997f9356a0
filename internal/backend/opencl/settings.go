package opencl

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/cfamily"
)

const (
	warpVariable    = "ANYWARP_OPENCL_WARP"
	float64Variable = "ANYWARP_OPENCL_FP64"
)

// Settings hold a device back from what it would do by default.
type Settings struct {
	// WarpSize is 1 to use no sub-groups, or 0 for the device's best. A device
	// that cannot have the size fails to open.
	WarpSize int
	// NoFloat64 computes float64 with integers, as on a device that lacks it.
	NoFloat64 bool
	// Adjust lets a test pose as a lesser device in any other way.
	Adjust func(*cfamily.OpenCLDevice)
}

func settingsFromEnvironment() (s Settings, err error) {
	if text := strings.TrimSpace(os.Getenv(warpVariable)); text != "" {
		if s.WarpSize, _ = strconv.Atoi(text); !slices.Contains(warpSizes, s.WarpSize) {
			return s, fmt.Errorf("%s is %q; it must be one of %v", warpVariable, text, slices.Sorted(slices.Values(warpSizes)))
		}
	}
	switch text := strings.TrimSpace(os.Getenv(float64Variable)); strings.ToLower(text) {
	case "", "on", "1", "true":
	case "off", "0", "false":
		s.NoFloat64 = true
	default:
		return s, fmt.Errorf("%s is %q; it must be on or off", float64Variable, text)
	}
	return s, nil
}
