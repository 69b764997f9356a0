package primitive

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/record"
)

const densePath = "github.com/anywarp/anywarp/internal/kernels/dense"

// blockThreads suits every device: it is a whole number of warps, and within
// the default launch bound of all of them.
const blockThreads = 256

// A launch gathers one call of a dense kernel: its arguments, and a key that
// holds all that its code depends on. Those kernels take compile-time settings
// first, then run-time arguments, and last a load and a store function.
type launch struct {
	kernel      string
	settings    []uint64
	load, store access
	grid        [3]int

	key   []byte
	args  []engine.Arg
	slots []slot
}

// Reusing launches keeps their slices off the path of a small operation.
var launches = sync.Pool{New: func() any { return new(launch) }}

func newLaunch(kernel string, settings ...int) *launch {
	l := launches.Get().(*launch)
	l.kernel, l.key = kernel, append(l.key, kernel...)
	for _, n := range settings {
		l.tag(n)
		l.settings = append(l.settings, uint64(n))
	}
	return l
}

func (l *launch) release() {
	clear(l.args)
	*l = launch{settings: l.settings[:0], key: l.key[:0], args: l.args[:0], slots: l.slots[:0]}
	launches.Put(l)
}

// tag makes a number part of the key.
func (l *launch) tag(n int) { l.key = binary.LittleEndian.AppendUint64(l.key, uint64(n)) }

// pass adds int arguments of the kernel's own.
func (l *launch) pass(numbers ...int) {
	for _, n := range numbers {
		l.args = append(l.args, engine.Arg{Bits: uint64(n)})
	}
}

// passSlice adds a slice argument of the kernel's own.
func (l *launch) passSlice(b *engine.Buffer, length int) {
	l.args = append(l.args, engine.Arg{Buffer: b}, engine.Arg{Bits: uint64(length)})
}

// bind adds an argument of the load or the store function.
func (l *launch) bind(t ir.Type, multiple int, b *engine.Buffer, bits uint64) {
	l.slots = append(l.slots, slot{typ: t, multiple: uint8(multiple)})
	l.args = append(l.args, engine.Arg{Buffer: b, Bits: bits})
}

// connect gives the kernel f's values, and stores each of the kernel's results
// through finish. The last operand is the output.
func (l *launch) connect(loaded, stored *matrix, f, finish formula.Formula, operands []Operand) *launch {
	last := len(operands) - 1
	l.load.matrix, l.load.formula, l.load.operands = *loaded, f, operands[:last]
	l.store.matrix, l.store.formula, l.store.operands, l.store.isStore = *stored, finish, operands[last:], true
	l.load.describe(l)
	l.store.describe(l)
	for _, s := range l.slots {
		l.key = append(l.key, s.multiple, s.constant)
	}
	return l
}

func (l *launch) run(q *engine.Queue) error {
	defer l.release()
	k, err := q.Device().Kernel(l.key, func() (backend.Program, error) { return l.compile(q.Device().Info()) })
	if err != nil {
		return err
	}
	return q.Launch(k, l.grid, 0, l.args)
}

// record notes the kernel, in place of running it.
func (l *launch) record() error {
	defer l.release()
	return record.Add(l.key, l.compile)
}

func (l *launch) compile(info *backend.Info) (backend.Program, error) {
	load, err := l.load.build()
	if err != nil {
		return backend.Program{}, err
	}
	store, err := l.store.build()
	if err != nil {
		return backend.Program{}, err
	}
	k, err := compiler.Kernel(frontend.Spec{
		Func:      loader.Ref{Path: densePath, Name: l.kernel, TypeArgs: []reflect.Type{l.load.formula.Type().Go()}},
		Block:     [3]int{blockThreads, 1, 1},
		WarpSize:  info.WarpSize,
		Constants: l.settings,
		Funcs:     []frontend.FuncArg{{IR: load}, {IR: store}},
	}, compiler.ChecksFor(info.Checker, false))
	return backend.Program{IR: k}, err
}

// affordable returns how many copies of a formula a kernel should hold at most.
// A long formula has work enough to hide its loads, and copies only slow the compiler.
func affordable(f formula.Formula) int {
	const budget, callCost = 2048, 32
	cost := 0
	for _, step := range f {
		cost++
		if step.Op.IsCostly() {
			cost += callCost
		}
	}
	return powerBelow(budget / cost)
}

// powerBelow returns the greatest power of two that is at most n, or 1.
func powerBelow(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
