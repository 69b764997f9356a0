//go:build nogpu || !linux || !(amd64 || arm64)

package dylib

// GuardSignals has nothing to do: either no library can be loaded, or this is
// Windows, where Go's handler sees an exception before any library's filter.
func GuardSignals() (release func()) { return func() {} }
