// Package std carries the parts of Go's standard library that kernels may
// import, so that compiling one needs no Go installation.
//
// The build tag on the files hides them from the Go toolchain. A function with
// no body is an instruction, or is defined in package math64.
package std

import "embed"

// Files holds each package in the directory of its import path.
//
//go:embed cmp iter math runtime
var Files embed.FS
