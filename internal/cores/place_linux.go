package cores

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Place brings mapped memory to a node, and does nothing if there is only one.
// It is a hint: pages stay where they are if the kernel refuses, or if another
// process maps them too. It may be called while a job runs.
func (p *Pool) Place(data []byte, node int) {
	if p.Nodes() == 1 || len(data) == 0 {
		return
	}
	n := p.nodes[node]
	runPinned(slices.Concat(n.cores...), func() {
		debug.SetPanicOnFault(true)
		defer func() { _ = recover() }() // a file cut short is reported by the job that reads it
		for batch := range slices.Chunk(data, pagesPerMove*os.Getpagesize()) {
			move(touch(batch), n.id)
		}
	})
}

const pagesPerMove = 1024

// touch reads from each page of data, and returns their addresses. A page that
// was not in memory is read into this thread's node.
func touch(data []byte) []uintptr {
	size, base := os.Getpagesize(), uintptr(unsafe.Pointer(&data[0]))
	var pages []uintptr
	var sum byte
	for i := 0; i < len(data); i += size - int((base+uintptr(i))%uintptr(size)) {
		sum += data[i]
		pages = append(pages, base+uintptr(i))
	}
	runtime.KeepAlive(sum)
	return pages
}

// move migrates pages that were already cached on another node. mbind would
// split the mapping at every range, and a large model has more ranges than a
// process may have mappings.
func move(pages []uintptr, id int) {
	const ownPagesOnly = 2 // MPOL_MF_MOVE
	targets, status := slices.Repeat([]int32{int32(id)}, len(pages)), make([]int32, len(pages))
	_, _, _ = unix.Syscall6(unix.SYS_MOVE_PAGES, 0, uintptr(len(pages)), uintptr(unsafe.Pointer(&pages[0])),
		uintptr(unsafe.Pointer(&targets[0])), uintptr(unsafe.Pointer(&status[0])), ownPagesOnly)
}
