//go:build !linux

package cores

import (
	"runtime"
	"sync/atomic"
)

func discover(limit int) layout  { return unpinned(min(limit, runtime.NumCPU())) }
func goPinned(_ []int, f func()) { go f() }
func currentCPU() int            { return 0 }
func yieldCore()                 { runtime.Gosched() }

// Place brings mapped memory to a node. Only Linux has more than one.
func (*Pool) Place([]byte, int) {}

// An alarm holds one ring, which may come before its sleeper blocks.
type alarm chan struct{}

func newAlarm() alarm                { return make(alarm, 1) }
func (a alarm) block(*atomic.Uint32) { <-a }

func (a alarm) ring(*atomic.Uint32) {
	select {
	case a <- struct{}{}:
	default:
	}
}
