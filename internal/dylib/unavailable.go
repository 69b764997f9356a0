//go:build nogpu || !(linux || windows) || !(amd64 || arm64)

package dylib

import (
	"errors"
	"fmt"
	"runtime"
)

// Unavailable says why this build cannot load libraries.
func Unavailable() error {
	switch platform := runtime.GOOS + "/" + runtime.GOARCH; platform {
	case "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64":
		return errors.New("this program was built with -tags nogpu")
	default:
		return fmt.Errorf("GPU drivers are not supported on %s", platform)
	}
}

// Open fails, so that nothing below is ever reached.
func Open(string) (*Library, error) { return nil, Unavailable() }

// Symbol finds nothing.
func (l *Library) Symbol(string) uintptr { return l.handle }

// Call has no function to call.
func Call(uintptr, ...uintptr) uintptr { panic(Unavailable()) }

// Callback has no library to serve.
func Callback(any) uintptr { panic(Unavailable()) }
