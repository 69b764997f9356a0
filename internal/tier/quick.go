//go:build !thorough

package tier

// Thorough reports whether the build tag is set.
const Thorough = false
