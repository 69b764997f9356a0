// Package automata uses package fsa in a different way in each file.
package automata

import "github.com/anywarp/anywarp/fsa"

// Connect is a batch's method, after some that run nothing.
func Connect(b *fsa.Batch) (*fsa.Batch, error) {
	defer b.Free()
	if b.Len() == 0 {
		return nil, b.Err()
	}
	return b.Connect()
}
