package native

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Kernel is a function with all of its arguments but the Thread. The methods
// that run it return when every thread has ended. A panic stops only the thread
// that raised it, and the first one is the method's error.
type Kernel struct {
	Body func(Thread)
	// Explain turns a panic into an error. It is called while the stack that
	// panicked can still be inspected.
	Explain func(recovered any) error
	// WarpSize, unless 0, lets native Go stand in for a device with other warps.
	WarpSize int
}

// Over runs one thread for each core, or for each item if there are fewer.
// Share gives each thread a contiguous run.
func (k Kernel) Over(items int) error {
	chunks := min(items, runtime.GOMAXPROCS(0))
	return k.run(block{size: single, grid: [3]int{chunks, 1, 1}, chunked: true}, (*launch).inTurn)
}

// Grid runs blocks of threads that never wait for each other.
func (k Kernel) Grid(blocks, size [3]int) error {
	return k.run(block{size: size, grid: blocks}, (*launch).inTurn)
}

// CooperativeGrid runs blocks of threads that may use barriers, shared memory
// and warp operations.
func (k Kernel) CooperativeGrid(blocks, size [3]int) error {
	return k.run(block{size: size, grid: blocks}, (*launch).interleaved)
}

// A launch hands out blocks in order, and a core stays with a block until it
// ends. So a block may spin on an earlier one, which is sure to have started.
type launch struct {
	Kernel
	blocks          int64
	taken, finished atomic.Int64
	done            chan struct{} // closed when every block has finished

	firstFault sync.Once
	fault      error
}

// run waits for the blocks, not for the cores. A light launch is thus over
// before the other cores wake, and nobody has to guess whether it is light.
func (k Kernel) run(shape block, work func(*launch, block)) error {
	shape.warpSize = cmp.Or(k.WarpSize, WarpSize)
	l := &launch{Kernel: k, blocks: int64(volume(shape.grid)), done: make(chan struct{})}
	if l.blocks <= 0 {
		return nil
	}
	for range min(l.blocks, int64(runtime.GOMAXPROCS(0))) - 1 {
		go work(l, shape)
	}
	work(l, shape)
	<-l.done
	return l.fault
}

// eachBlock moves b to one unclaimed place after another, and runs it there.
func (l *launch) eachBlock(b *block, run func()) {
	for {
		ticket := l.taken.Add(1) - 1
		if ticket >= l.blocks {
			return
		}
		b.position = unflatten(int(ticket), b.grid)
		run()
		if l.finished.Add(1) == l.blocks {
			close(l.done)
		}
	}
}

// inTurn is one core's work when each thread can run to its end.
func (l *launch) inTurn(b block) {
	only := &lane{block: &b}
	l.eachBlock(&b, func() {
		for i := range volume(b.size) {
			only.index = unflatten(i, b.size)
			l.runThread(only)
		}
	})
}

// interleaved is one core's work when threads wait for each other.
func (l *launch) interleaved(b block) {
	var lanes team
	l.eachBlock(&b, func() {
		if lanes == nil {
			lanes = newTeam(&b, l.runThread)
		}
		lanes.runBlock()
	})
	lanes.disband()
}

func (l *launch) runThread(on *lane) {
	defer func() {
		if recovered := recover(); recovered != nil {
			l.firstFault.Do(func() { l.fault = l.Explain(recovered) })
		}
	}()
	l.Body(Thread{on})
}
