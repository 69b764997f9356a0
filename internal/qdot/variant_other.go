//go:build !amd64

package qdot

// For returns the Kernels for one of package simd's variants.
func For(string) Kernels { return Kernels{} }
