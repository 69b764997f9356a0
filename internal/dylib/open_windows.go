//go:build !nogpu && (amd64 || arm64)

package dylib

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Open loads a library by its path, or by a bare name. That is looked for only
// where drivers are installed, never in the working folder.
func Open(name string) (*Library, error) {
	search := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.IsAbs(name) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(name, 0, search)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var path [windows.MAX_LONG_PATH]uint16
	if _, err := windows.GetModuleFileName(handle, &path[0], uint32(len(path))); err == nil {
		name = windows.UTF16ToString(path[:])
	}
	return &Library{Path: name, handle: uintptr(handle)}, nil
}

// Symbol returns the address of a function of the library, or 0 if there is none.
func (l *Library) Symbol(name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(l.handle), name)
	return address
}
