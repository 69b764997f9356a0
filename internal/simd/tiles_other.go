//go:build !linux || !amd64

package simd

import "errors"

func systemHasTiles() bool { return false }

var requestTiles = func() error { return errors.ErrUnsupported }
