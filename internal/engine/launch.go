package engine

import (
	"errors"
	"fmt"

	"github.com/anywarp/anywarp/internal/backend"
)

// An Arg is a scalar's bits or, with a Buffer, a pointer Bits bytes into it.
type Arg struct {
	Buffer *Buffer
	Bits   uint64
}

// Launch queues a kernel, with one Arg for each parameter of its IR. See
// backend.Launch for grid and over. It does not retain args.
func (q *Queue) Launch(k *Kernel, grid [3]int, over int, args []Arg) error {
	// A driver allocates threads' local memory at the launch that first needs it.
	_, err := withRoom(q.Device(), func() (struct{}, error) { return struct{}{}, q.launch(k, grid, over, args) })
	return err
}

func (q *Queue) launch(k *Kernel, grid [3]int, over int, args []Arg) error {
	if err := q.Err(); err != nil {
		return err
	}
	if err := k.validate(q.Device(), grid, len(args)); err != nil {
		return err
	}
	accesses := make([]access, 0, 8)
	for i, arg := range args {
		if b := arg.Buffer; b != nil {
			offset := int(arg.Bits)
			accesses = append(accesses, access{b, offset, b.size - offset, effectOf(k.ir.Written[i])})
		}
	}
	return q.submit(&outcome{kind: launching}, accesses, func(s *stream, spans []backend.Span) (backend.Report, error) {
		l := &s.launch
		l.Kernel, l.Grid, l.Over, l.Args = k.loaded, grid, over, l.Args[:0]
		for _, arg := range args {
			if arg.Buffer == nil {
				l.Args = append(l.Args, backend.Arg{Bits: arg.Bits})
			} else {
				l.Args, spans = append(l.Args, backend.Arg{Span: spans[0]}), spans[1:]
			}
		}
		if s.track == nil && s.recorder == nil && q.explain == nil { // which spares a small operation the rest
			return s.backend.Launch(l)
		}
		s.label = label{category: "kernel", name: k.ir.Name, grid: grid}
		report, err := s.do(step{Step: backend.Step{Launch: l}})
		return explained(report, q.explain), err
	})
}

func explained(report backend.Report, explain func(error) error) backend.Report {
	if report == nil || explain == nil {
		return report
	}
	return func() error {
		err := report()
		if err == nil || errors.Is(err, ErrDeviceLost) {
			return err
		}
		return explain(err)
	}
}

func effectOf(written bool) effect {
	if written {
		return writes
	}
	return reads
}

func (k *Kernel) validate(d *Device, grid [3]int, args int) error {
	switch {
	case k == nil || k.device == nil:
		return errors.New("the kernel is nil or zero")
	case k.device != d:
		return fmt.Errorf("kernel %s was loaded on %s, and cannot run on %s", k.ir.Name, k.device, d)
	case args != len(k.ir.Written):
		return fmt.Errorf("kernel %s has %d parameters, and was given %d arguments", k.ir.Name, len(k.ir.Written), args)
	}
	for axis, blocks := range grid {
		if limit := d.info.GridBlocks[axis]; blocks < 1 || blocks > limit {
			return fmt.Errorf("cannot run a grid of %d blocks along %c: %s allows 1 to %d", blocks, "xyz"[axis], d, limit)
		}
	}
	return nil
}
