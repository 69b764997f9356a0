//go:build !linux

package library

const variant = 2
