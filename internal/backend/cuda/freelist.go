//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import "sync"

// A freeList recycles things that the driver is slow to make. Unlike a
// sync.Pool it never drops one, which would leak it.
type freeList[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *freeList[T]) take() (item T, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.items) - 1; last >= 0 {
		item, l.items, ok = l.items[last], l.items[:last], true
	}
	return item, ok
}

func (l *freeList[T]) put(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}
