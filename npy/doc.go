// Package npy moves arrays to and from NumPy's .npy files.
//
//	x, err := npy.Load[float32](q, "x.npy")
//	err = npy.Save("y.npy", array.Tanh(x))
//
// It reads versions 1 to 3 of the format, in C or Fortran order and either byte
// order, with elements that are bools, integers, or floats of 16, 32 or 64 bits.
// Anything else is an error that says what the file holds. Nothing is ever
// unpickled.
//
// As in package array, a failed load returns an array that carries the error, so
// it is safe to use and to free.
//
// Elements travel a few megabytes at a time, so an array on a GPU may be larger
// than the host's memory.
package npy
