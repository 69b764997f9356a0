//go:build !amd64

package cores

func pause() {}
