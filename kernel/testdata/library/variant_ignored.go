//go:build ignore

package library

const variant = 3
