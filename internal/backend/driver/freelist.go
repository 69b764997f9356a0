package driver

import "sync"

// A FreeList recycles things that the driver is slow to make. Unlike a
// sync.Pool it never drops one, which would leak it.
type FreeList[T any] struct {
	mu    sync.Mutex
	items []T
}

// Take returns the newest item, if there is one.
func (l *FreeList[T]) Take() (item T, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.items) - 1; last >= 0 {
		item, l.items, ok = l.items[last], l.items[:last], true
	}
	return item, ok
}

// Put adds an item.
func (l *FreeList[T]) Put(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}
