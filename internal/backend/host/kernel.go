package host

import (
	"fmt"
	"reflect"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/host/panics"
	"github.com/anywarp/anywarp/internal/native"
	"github.com/anywarp/anywarp/simt"
)

// A kernel keeps nothing of its IR but what it needs to be launched.
type kernel struct {
	name        string
	block       [3]int
	cooperative bool
	function    reflect.Value
	signature   *signature
}

func (d *device) Load(p backend.Program) (backend.Kernel, error) {
	f := reflect.ValueOf(p.Func)
	if f.Kind() != reflect.Func || f.IsNil() {
		return nil, fmt.Errorf("host: kernel %s has no Go function to run", p.IR.Name)
	}
	s, err := newSignature(f.Type(), p.Bound)
	if err != nil {
		return nil, fmt.Errorf("host: kernel %s: %w", p.IR.Name, err)
	}
	return &kernel{
		name:        p.IR.Name,
		block:       p.IR.Block,
		cooperative: p.IR.Uses.Cooperation.IsValid(),
		function:    f,
		signature:   s,
	}, nil
}

func prepare(l *backend.Launch) (run func() error, err error) {
	k, ok := l.Kernel.(*kernel)
	if !ok {
		return nil, fmt.Errorf("host: cannot launch a %T, which another device loaded", l.Kernel)
	}
	args, err := k.signature.rebuild(l.Args)
	if err != nil {
		return nil, fmt.Errorf("host: kernel %s: %w", k.name, err)
	}
	bound := native.Kernel{Body: func(t native.Thread) { k.runThread(t, args) }, Explain: k.explain}
	items, grid := l.Over, l.Grid
	return func() error {
		switch {
		case k.cooperative:
			return bound.CooperativeGrid(grid, k.block)
		case items > 0:
			return bound.Over(items)
		}
		return bound.Grid(grid, k.block)
	}, nil
}

func (k *kernel) runThread(t native.Thread, args []reflect.Value) {
	own := append(make([]reflect.Value, 0, 16), args...) // usually on the stack
	for _, i := range k.signature.threads {
		own[i] = reflect.ValueOf(simt.Thread(t))
	}
	if k.function.Type().IsVariadic() {
		k.function.CallSlice(own)
	} else {
		k.function.Call(own)
	}
}

func (k *kernel) explain(recovered any) error { return panics.Fault(k.name, recovered) }
