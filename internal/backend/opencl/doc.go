// Package opencl is the backend for OpenCL devices, and the route to Intel's
// GPUs. It loads the ICD loader at run time, and calls nothing newer than
// OpenCL 1.2. The driver compiles our OpenCL C, whose parameters are laid out as
// [cfamily.OpenCL] says.
//
// A warp is a sub-group where a kernel can require their size, and is otherwise
// one thread.
//
// The driver never waits for Go. Work that follows a Call stays in Go until the
// function has returned, rather than behind a user event, which would deadlock
// any driver that makes a copy wait for the work before it.
package opencl
