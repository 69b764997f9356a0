package checkpoint

import (
	"os"
	"unsafe"
)

// Evict hints that some weights need no longer be in this process's memory. They
// stay readable. The data must be an open File's: other memory could be zeroed.
func Evict(data []byte) {
	// The pages at the ends are shared with neighbours, which may be in use.
	page := os.Getpagesize()
	head := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % uintptr(page))
	if whole := (len(data) - head) / page * page; whole > 0 {
		dropPages(data[head:][:whole])
	}
}
