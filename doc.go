// Package anywarp is GPU computing for Go, on any vendor's GPU or on the CPU.
// It declares nothing itself. Start with these packages:
//
//   - [github.com/anywarp/anywarp/device] opens a device.
//   - [github.com/anywarp/anywarp/array] computes with arrays, as NumPy does.
//   - [github.com/anywarp/anywarp/simt] and [github.com/anywarp/anywarp/kernel]
//     are for writing kernels in Go, and launching them.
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
