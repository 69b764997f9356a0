package worker

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapPages(bytes int) (data []byte, release func() error, err error) {
	address, err := windows.VirtualAlloc(0, uintptr(bytes), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, nil, err
	}
	data = unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), bytes)
	return data, func() error { return windows.VirtualFree(address, 0, windows.MEM_RELEASE) }, nil
}

func systemMemory() int64 {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		physical  int64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return assumedMemory
	}
	return status.physical
}
