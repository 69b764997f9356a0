// Package cuda is the backend for NVIDIA GPUs. It needs only the driver, which
// it loads at run time and which compiles our PTX for the GPU that is there.
// Package driver does the rest.
package cuda
