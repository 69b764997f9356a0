// Package math64 is package math for devices. Where a kernel calls a function
// of math that is not an instruction, the compiler calls its namesake here.
//
// Each function has the special cases that math documents. Error bounds are in
// units in the last place (ULP) of the exact result, and hold whether or not a
// device fuses multiply-adds; a function that states none is exact. Each
// polynomial is a minimax fit, weighted for the error of the final result.
package math64
