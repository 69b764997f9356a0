//go:build !nogpu && (amd64 || arm64)

package cuda

import "github.com/ebitengine/purego"

// WSL keeps the driver in a folder that its loader does not always search.
var libraryNames = []string{"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"}

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }
