//go:build !go1.20

package library

const variant = 4
