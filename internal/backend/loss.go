package backend

import (
	"fmt"
	"sync/atomic"
)

// A Fallible is a Device that a failure on one stream can ruin for all of them.
type Fallible interface {
	Loss() *Loss
}

// A Loss holds the first failure after which a device cannot be trusted.
type Loss struct{ first atomic.Pointer[error] }

// Err returns an [ErrLost], or nil while the device is sound.
func (l *Loss) Err() error {
	if err := l.first.Load(); err != nil {
		return *err
	}
	return nil
}

// Declare gives up a device, and returns what Err will from now on.
func (l *Loss) Declare(info Info, cause error) error {
	err := Mark(fmt.Errorf("%s: %s is unusable until this process restarts, after %w; "+
		"if a kernel opted out of checks, run it on sim%d to find the line", info.Backend, info.Name, cause, max(info.WarpSize, 32)), ErrLost)
	l.first.CompareAndSwap(nil, &err)
	return l.Err()
}
