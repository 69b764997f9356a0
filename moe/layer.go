package moe

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/hostmoe"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A Layer is one layer's routed experts, for one device. It is safe for concurrent use.
type Layer struct {
	model   *Model
	index   int
	queue   *device.Queue // which owns its arrays
	experts []quant.Expert
	cpu     *hostmoe.Layer
	courier *engine.Courier
	uses    *array.Array[uint32]

	placing  sync.Mutex // held while experts are copied, which mu is not
	unplaced *placement // kept, so that falling back on the CPU takes no memory

	mu     sync.Mutex
	freed  bool
	placed *placement
	router *array.Array[float32] // loaded at its first use
}

var (
	errNoLayer = errors.New("the layer is nil or zero; get one from Model.Layer")
	errFreed   = fmt.Errorf("the layer is gone: %w", device.ErrFreed)
)

// Layer returns a layer for the queue's device, with all its experts on the CPU. Their
// weights are read from the file as they are needed. The layer lasts no longer than the queue.
func (m *Model) Layer(q *device.Queue, index int) (*Layer, error) {
	l := &Layer{model: m, index: index, queue: q}
	err := m.perform(q, func(w *task) {
		l.experts = try.Get(m.file.Experts(index))
		l.cpu = try.Get(hostmoe.New(l.experts))
		l.uses = try.Get(array.Zeros[uint32](q, len(l.experts)))
		typed.Node(l.uses).Stored().Shield()
		l.unplaced, l.courier = w.place(l.experts, nil), m.courier(q)
		l.placed = l.unplaced
	})
	if err != nil {
		l.uses.Free()
		return nil, err
	}
	return l, nil
}

// Free returns the layer's memory on the device. Work that is already queued still runs. Freeing again does nothing.
func (l *Layer) Free() {
	if l == nil || l.model == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.freed = true
	l.placed.free()
	l.unplaced.free()
	l.router.Free()
	l.uses.Free()
}

// perform runs a call under the layer's lock, on the layer's own queue unless it is given another.
func (l *Layer) perform(q *device.Queue, body func(*task)) error {
	if l == nil || l.model == nil {
		return graph.Blame(errNoLayer)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.model.perform(cmp.Or(q, l.queue), func(w *task) {
		if l.freed {
			try.Must(errFreed)
		}
		body(w)
	})
}

// first stands for all the experts.
func (l *Layer) first() (e quant.Expert) {
	if l.Experts() > 0 {
		e = l.experts[0]
	}
	return e
}

// Experts returns how many the layer has.
func (l *Layer) Experts() int {
	if l == nil {
		return 0
	}
	return len(l.experts)
}

// Hidden returns the length of a token's row.
func (l *Layer) Hidden() int { return l.first().Gate.Columns }

// ExpertBytes returns the size of one expert's weights, in the file and on a device.
func (l *Layer) ExpertBytes() int64 { return int64(l.first().Bytes()) }

// Uses waits for how many times each expert has been chosen, in the calls queued so far. A count stops at about 2^31.
func (l *Layer) Uses() (uses []int, err error) {
	var counts array.Expr[int]
	if err := l.perform(nil, func(*task) { counts = array.Cast[int](l.uses) }); err != nil {
		return nil, err
	}
	return counts.ToSlice()
}
