package driver

import (
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

// Loans keeps Go memory in place while a driver may use it.
//
// Loans are settled by a goroutine that exists while there are any. It polls,
// as waiting in the driver would spin on a core, and only the collector waits
// for the outcome.
type Loans struct {
	mu       sync.Mutex
	fresh    []*loan
	settling bool
}

const settleEvery = 5 * time.Millisecond

// Lend gives enqueue the address of host, which is not empty. The loan lasts
// until the event that enqueue returns, which is then closed. If there is no
// event, it ends at once.
func (ls *Loans) Lend(host []byte, enqueue func(address uintptr) (until backend.Event, err error)) error {
	l := new(loan)
	l.pinner.Pin(&host[0])
	var err error
	if l.until, err = enqueue(uintptr(unsafe.Pointer(&host[0]))); err != nil || l.until == nil {
		l.pinner.Unpin()
		return err
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.fresh = append(ls.fresh, l)
	if !ls.settling {
		ls.settling = true
		go ls.settleAll()
	}
	return nil
}

type loan struct {
	pinner runtime.Pinner
	until  backend.Event
}

// settle ends the loan if it is over, as it also is when the context is lost.
func (l *loan) settle() (over bool) {
	if occurred, err := l.until.Occurred(); !occurred && err == nil {
		return false
	}
	l.pinner.Unpin()
	_ = l.until.Close() // there is nobody to tell
	return true
}

func (ls *Loans) settleAll() {
	for open := ls.gather(nil); len(open) > 0; open = ls.gather(open) {
		time.Sleep(settleEvery)
		open = slices.DeleteFunc(open, (*loan).settle)
	}
}

// gather adds the fresh loans to those still open.
func (ls *Loans) gather(open []*loan) []*loan {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	open, ls.fresh = append(open, ls.fresh...), nil
	ls.settling = len(open) > 0
	return open
}
