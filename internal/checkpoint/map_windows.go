package checkpoint

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapFile(file *os.File, size int) ([]byte, error) {
	section, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer windows.CloseHandle(section) //nolint:errcheck // the view keeps the section alive
	address, err := windows.MapViewOfFile(section, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func unmapFile(mapping []byte) error { return windows.UnmapViewOfFile(addressOf(mapping)) }

// Unlocking pages that are not locked fails, but takes them out of the working set.
func dropPages(pages []byte) { _ = windows.VirtualUnlock(addressOf(pages), uintptr(len(pages))) }

func addressOf(mapped []byte) uintptr { return uintptr(unsafe.Pointer(&mapped[0])) }
