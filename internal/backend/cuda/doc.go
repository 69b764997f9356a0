// Package cuda is the backend for NVIDIA GPUs. It needs only the driver, which
// it loads at run time and which compiles our PTX for the GPU that is there.
//
// Every parameter of a kernel is one 64-bit word. A kernel that can fault takes
// one more: the address of an [ir.FaultRecord] in host memory.
//
// Three of the driver's rules show through [backend.Stream]. A copy to or from
// memory that is not pinned may wait for earlier work before it returns. A
// function passed to Call must not use the device, nor wait for another
// stream's Call. And once the context is lost, queued Calls never run.
package cuda
