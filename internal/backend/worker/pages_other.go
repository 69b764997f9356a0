//go:build !unix && !windows

package worker

func mapPages(bytes int) (data []byte, release func() error, err error) { return fromHeap(bytes) }
