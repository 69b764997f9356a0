// Package anywarp is GPU computing for Go, on any vendor's GPU or on the CPU.
// It declares nothing itself. Start with these packages:
//
//   - [github.com/anywarp/anywarp/device] opens a device.
//   - [github.com/anywarp/anywarp/array] computes with arrays, as NumPy does.
//   - [github.com/anywarp/anywarp/simt] and [github.com/anywarp/anywarp/kernel]
//     are for writing kernels in Go, and launching them.
//
// # Conventions
//
// These hold in every package.
//
// Arguments come in one order: the queue or the destination, the operands, any
// functions and parameters, the axis, and then options. Indexes precede values. A list
// of operands must come last, so Concat and Stack take their axis first. Map and its kin
// take their function first, as Python's map does, and Gemm and its kin keep BLAS's order.
// A negative axis counts from the end, and shapes and elements are in row-major order.
//
// A result's type says when the work is done. An array, a tensor or a batch that comes with
// an error is new memory, which Free returns. Its work is queued, and the call waits only if
// it must learn a size or check its input. One that comes alone is lazy, as an expression is,
// or is a view. Either kind carries its first error, so it is safe to use and to free, and a
// chain needs one check.
//
// From copies Go's data to a device, and ToSlice and its kin wait to copy it back. Load and
// Save take a path, Read and Write take a stream, and Stat reads only a header. An array's
// own Write takes a slice. What Open returns is ended by Close.
//
// # Compatibility
//
// What is exported keeps working in later releases, as do the commands, flags and JSON
// fields of cmd/anywarp and the files that it writes. As in Go's own promise, a struct may
// gain fields, so name them in literals. An interface with an unexported method may gain
// methods. Values that are handed out by pointer are not to be copied or compared. The
// text of an error may change: test for its kind with errors.Is.
package anywarp

// Given the module's path, go get records the checksums that this package needs,
// and no others. These imports let a program build straight afterwards. Package
// gonum is left out, so that only its users download Gonum.
import (
	_ "github.com/anywarp/anywarp/array"
	_ "github.com/anywarp/anywarp/device"
	_ "github.com/anywarp/anywarp/dlpack"
	_ "github.com/anywarp/anywarp/fsa"
	_ "github.com/anywarp/anywarp/images"
	_ "github.com/anywarp/anywarp/kernel"
	_ "github.com/anywarp/anywarp/kernel/kerneltest"
	_ "github.com/anywarp/anywarp/linalg"
	_ "github.com/anywarp/anywarp/moe"
	_ "github.com/anywarp/anywarp/mtx"
	_ "github.com/anywarp/anywarp/npy"
	_ "github.com/anywarp/anywarp/npz"
	_ "github.com/anywarp/anywarp/ragged"
	_ "github.com/anywarp/anywarp/random"
	_ "github.com/anywarp/anywarp/safetensors"
	_ "github.com/anywarp/anywarp/simt"
)
