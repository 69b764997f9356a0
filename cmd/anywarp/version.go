package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// These are the formats of what --json prints. A new field does not raise one;
// a field that is dropped or renamed, or that changes its type or meaning, does.
const (
	devicesVersion  = 1
	doctorVersion   = 1
	inspectVersion  = 1
	portVersion     = 1
	selftestVersion = 1
)

// release returns the module's version, which the go command stamps into what it builds.
func release() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "unknown"
}

func platform() string {
	return fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
