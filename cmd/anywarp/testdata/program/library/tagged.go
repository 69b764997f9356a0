//go:build tagged

package library

const factor = 2
