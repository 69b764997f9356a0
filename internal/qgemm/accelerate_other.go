//go:build !amd64

package qgemm

func (k *Kernels) accelerate(string, bool) {}
