//go:build !amd64

package simd

func accelerate(generic *Set) []*Set { return []*Set{generic} }
