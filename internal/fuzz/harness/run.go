package harness

import (
	"embed"
	"errors"
	"sync"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend/host/panics"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/native"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed touch.go prelude
var sources embed.FS

func init() { kernel.Register(sources) }

// An outcome is what a launch leaves behind.
type outcome struct {
	*memory
	faults []*ir.Fault // a device reports any one of them
}

// runNatively runs the code that the Go compiler made, as the host does. But it
// has a device's warp size, and keeps the panic of every thread.
func (p program) runNatively(warpSize int) outcome {
	m, mu := p.inputs(), new(sync.Mutex)
	o := outcome{memory: m}
	k := native.Kernel{WarpSize: warpSize, Body: func(t native.Thread) {
		defer func() {
			if recovered := recover(); recovered != nil {
				mu.Lock()
				defer mu.Unlock()
				o.faults = append(o.faults, panics.Fault("Kernel", recovered))
			}
		}()
		p.Kernel(simt.Thread(t), m.salt, m.tape, m.totals, m.bytes, m.halves, m.words, m.longs, m.singles, m.doubles)
	}}
	_ = k.CooperativeGrid([3]int{p.Blocks, 1, 1}, [3]int{p.Threads.X, p.Threads.Y, p.Threads.Z}) // no panic gets that far
	return o
}

// runOn launches the program as a user would.
func (p program) runOn(parent *device.Queue, options ...kernel.Option) (o outcome, err error) {
	q, err := parent.Child()
	if err != nil {
		return o, err
	}
	defer q.Close()
	m, arrays := p.inputs(), &mirror{q: q}
	o.memory, arrays.args = m, []any{m.salt}
	upload(arrays, &m.tape)
	upload(arrays, &m.totals)
	upload(arrays, &m.bytes)
	upload(arrays, &m.halves)
	upload(arrays, &m.words)
	upload(arrays, &m.longs)
	upload(arrays, &m.singles)
	upload(arrays, &m.doubles)
	if arrays.err != nil {
		return o, arrays.err
	}

	err = arrays.launch(p.Kernel, kernel.Grid3(simt.Dim{X: p.Blocks, Y: 1, Z: 1}, p.Threads), options...)
	if fault, ok := errors.AsType[*ir.Fault](err); ok {
		o.faults, err = []*ir.Fault{fault}, arrays.launch(touch, kernel.Grid(1, 1))
	}
	for _, download := range arrays.downloads {
		if err == nil {
			err = download()
		}
	}
	return o, err
}

// A mirror is a kernel's arguments on a device.
type mirror struct {
	q         *device.Queue
	args      []any
	downloads []func() error
	err       error
}

func upload[T array.Element](m *mirror, host *[]T) {
	a, err := array.From(m.q, *host, len(*host))
	m.args, m.err = append(m.args, a), errors.Join(m.err, err)
	m.downloads = append(m.downloads, func() (err error) {
		*host, err = a.ToSlice()
		return err
	})
}

func (m *mirror) launch(fn any, geometry kernel.Geometry, options ...kernel.Option) error {
	k, err := kernel.New(fn, options...)
	if err != nil {
		return err
	}
	if err := k.Launch(m.q, geometry, m.args...); err != nil {
		return err
	}
	return m.q.Wait()
}
