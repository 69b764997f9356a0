package opencl

import (
	"bytes"
	"fmt"
	"os"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
)

// llvmClash is settled at the first listing, after which OpenCL is loaded or never will be.
var llvmClash = sync.OnceValue(func() error {
	mapped, _ := os.ReadFile("/proc/self/maps")
	return clashIn(mapped)
})

// clashIn refuses a process that holds a ROCm compiler built on a shared LLVM,
// as distributions' are and AMD's own is not. An OpenCL driver that uses the same
// LLVM registers its options a second time, and LLVM then ends the process.
func clashIn(mapped []byte) error {
	if bytes.Contains(mapped, []byte("/libamd_comgr.")) && bytes.Contains(mapped, []byte("/libLLVM")) {
		return fmt.Errorf("%w: this process has loaded a ROCm whose LLVM cannot be shared with OpenCL drivers; "+
			"to use OpenCL, set HIP_VISIBLE_DEVICES=-1 or use AMD's own build of ROCm", backend.ErrAbsent)
	}
	return nil
}
