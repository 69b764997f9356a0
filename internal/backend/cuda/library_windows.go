//go:build !nogpu && (amd64 || arm64)

package cuda

import (
	"fmt"

	"golang.org/x/sys/windows"
)

var libraryNames = []string{"nvcuda.dll"}

// openLibrary looks only where drivers are installed, not in the working folder.
func openLibrary(name string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return uintptr(library), nil
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}
