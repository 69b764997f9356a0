//go:build !amd64

package qdot

const fetchesInOrder = true

// For returns the Kernels for one of package simd's variants.
func For(string) Kernels { return Kernels{} }
