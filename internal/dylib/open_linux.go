//go:build !nogpu && (amd64 || arm64)

package dylib

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Open loads a library by its path, or by a bare name that the loader looks for.
func Open(name string) (*Library, error) {
	// The reason for a failure is the thread's, and purego asks in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	return &Library{Path: pathOf(handle, name), handle: handle}, nil
}

// Symbol returns the address of a function of the library, or of one that it
// depends on, or 0 if there is none.
func (l *Library) Symbol(name string) uintptr {
	address, _ := purego.Dlsym(l.handle, name)
	return address
}

func pathOf(handle uintptr, name string) string {
	const requestLinkMap = 2
	var linkMap *struct {
		_    uintptr
		name *byte
	}
	dlinfo, err := purego.Dlsym(purego.RTLD_DEFAULT, "dlinfo")
	if err != nil || int32(Call(dlinfo, handle, requestLinkMap, uintptr(unsafe.Pointer(&linkMap)))) != 0 {
		return name
	}
	return GoString(linkMap.name)
}
