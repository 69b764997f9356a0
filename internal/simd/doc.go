// Package simd holds the host's inner loops: elementwise kernels, folds over
// rows, and copies.
//
// Every loop exists in Go. A [Set] starts from those, and replaces what it can
// with assembly for one kind of processor. An elementwise kernel gives the same
// bits in every Set, NaN payloads apart; a float sum may group its terms
// differently.
//
// The assembly is written by the program in gen, which is a module of its own
// so that users do not depend on avo. It translates the float32 functions of
// package simt from their Go source, so regenerate after changing those.
package simd

//go:generate go run -C gen . -dir ..
