package moe

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/checkpoint"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A placement is the experts on a device. It never changes, so queued work can keep it.
type placement struct {
	chosen []int   // in order, which is that of their slots
	slotOf []int32 // by id
	slots  *array.Array[int32]

	gate, up, down *array.Array[uint16]
}

func (p *placement) free() {
	p.slots.Free()
	p.gate.Free()
	p.up.Free()
	p.down.Free()
}

// Place copies exactly these experts to the device, and leaves the rest to the CPU. It waits for the copies, and
// other calls meanwhile use the CPU alone. If they do not fit, the error is ErrOutOfMemory, and all are on the CPU.
//
// On the host, the CPU is the device, so nothing is copied and nothing counts as placed.
func (l *Layer) Place(ids ...int) error {
	if l == nil || l.model == nil {
		return graph.Blame(errNoLayer)
	}
	l.placing.Lock()
	defer l.placing.Unlock()
	var before []int
	if err := l.perform(nil, func(*task) { before = l.placed.chosen }); err != nil {
		return err
	}
	return l.model.perform(l.queue, func(w *task) {
		try.Must(engine.RefuseInCapture("place experts", "do that before the capture"))
		chosen := l.choose(ids)
		if !slices.Equal(chosen, before) {
			l.adopt(l.unplaced) // first, or a budget would have to hold both
			l.adopt(w.place(l.experts, chosen))
		}
		var rest []int
		for id := range l.experts {
			if _, placed := slices.BinarySearch(chosen, id); !placed {
				rest = append(rest, id)
			}
		}
		l.cpu.Place(rest)
	})
}

// choose checks a list of experts, and returns those to copy, in order.
func (l *Layer) choose(ids []int) []int {
	for _, id := range ids {
		if id < 0 || id >= len(l.experts) {
			try.Fail("there is no expert %d; the layer has %d", id, len(l.experts))
		}
	}
	if (*engine.Queue)(l.queue).Device().Info().Native {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// adopt has later calls use a placement, and frees the one before.
func (l *Layer) adopt(p *placement) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.freed {
		p.free()
		try.Must(errFreed)
	}
	if l.placed != l.unplaced {
		l.placed.free()
	}
	l.placed = p
}

// PlaceBusiest is [Layer.Place] of the experts with the most [Layer.Uses], as many
// as fit in so many bytes. Ties go to the lower id, so at first it takes the lowest.
func (l *Layer) PlaceBusiest(budget int64) error {
	uses, err := l.Uses()
	if err != nil {
		return err
	}
	if budget < 0 {
		return graph.Blame(fmt.Errorf("the budget is %d bytes", budget))
	}
	ids := make([]int, len(uses))
	for id := range ids {
		ids[id] = id
	}
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(uses[b], uses[a]) })
	return l.Place(ids[:min(budget/l.ExpertBytes(), int64(len(ids)))]...)
}

// Placed returns the experts on the device, in order.
func (l *Layer) Placed() (ids []int) {
	_ = l.perform(nil, func(*task) { ids = slices.Clone(l.placed.chosen) }) // a layer that is gone has none
	return ids
}

func (w *task) place(all []quant.Expert, chosen []int) *placement {
	p, done := &placement{chosen: chosen, slotOf: slices.Repeat([]int32{experts.Skip}, len(all))}, false
	defer func() {
		if !done {
			p.free()
		}
	}()
	room := func(m quant.Matrix) *array.Array[uint16] { return try.Blank[uint16](w, len(chosen)*len(m.Data)/2) }
	p.gate = room(all[0].Gate)
	p.up = room(all[0].Up)
	p.down = room(all[0].Down)
	var buffer []byte
	for slot, id := range chosen {
		p.slotOf[id] = int32(slot)
		send := func(to *array.Array[uint16], m quant.Matrix) {
			// A driver that read the mapping itself would die of a file that has been cut short.
			try.Must(guarded(func() { buffer = append(buffer[:0], m.Data...) }))
			try.Must((*engine.Queue)(w.Queue).Write(typed.Node(to).Stored(), slot*len(buffer), buffer))
			checkpoint.Evict(m.Data)
		}
		send(p.gate, all[id].Gate)
		send(p.up, all[id].Up)
		send(p.down, all[id].Down)
	}
	p.slots = try.Get(array.From(w.Queue, p.slotOf))
	done = true
	return p
}

// guarded turns a fault in reading the mapping into an error.
func guarded(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if _, isFault := r.(interface{ Addr() uintptr }); isFault {
			err = errors.New("the model's file cannot be read; it may have been cut short or replaced since it was opened")
		} else if r != nil {
			panic(r)
		}
	}()
	read()
	return nil
}
