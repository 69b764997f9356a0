package kernel

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/prebuilt"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/source"
	"github.com/anywarp/anywarp/simt"
)

// Register makes Go files available to the kernel compiler, as the source of
// the calling package. Call it from init, with the files that hold kernels, Map
// functions, and all that they use. Other packages can then import that code.
//
// Build constraints apply, and _test.go files are skipped. Files in a
// subdirectory are taken as the package in that subdirectory.
func Register(files fs.FS) { source.RegisterForCaller(files) }

// RegisterBuild makes the output of "anywarp build" available to the program,
// which then needs no run-time compiler for the kernels in it. The files may be
// the output folder itself, or hold it at any depth, as an embed.FS does:
//
//	//go:embed prebuilt
//	var prebuilt embed.FS
//
//	func init() { kernel.RegisterBuild(prebuilt) }
//
// Nothing is read until a kernel is needed. One that is missing, out of date or
// damaged is compiled as usual. If there is no compiler, its launch fails with an
// error that names the targets present and the one needed.
func RegisterBuild(files fs.FS) { prebuilt.Register(files) }

// A Kernel is a function that a device runs: one in Go, on any device, or one in
// CUDA C++. It is safe for concurrent use.
type Kernel struct {
	name      string
	fn        reflect.Value
	identity  identity
	unchecked bool
	raw       *rawKernel // in place of those three
}

// An Option changes how a kernel is compiled. The zero Option changes nothing.
type Option struct {
	_         [0]func() // not comparable, so that it may come to hold anything
	unchecked bool
}

// Unchecked leaves out a kernel's checks of indexes, divisors and pointers on
// GPUs, which also lets neighbouring accesses merge. A mistake there then
// corrupts memory. The host and the simulators still check.
func Unchecked() Option { return Option{unchecked: true} }

// New finds a function in the registered source, and checks that it keeps to
// the subset. The function is a top-level one, or a literal that captures
// nothing. If it has func parameters, the check waits for a launch to supply them.
func New(fn any, options ...Option) (*Kernel, error) {
	v := reflect.ValueOf(fn)
	if v.Kind() != reflect.Func || v.IsNil() {
		return nil, fmt.Errorf("kernel: New needs a function, not %T(%v)", fn, fn)
	}
	k := &Kernel{name: loader.NameOf(v), fn: v, identity: identify(v)}
	for _, option := range options {
		k.unchecked = k.unchecked || option.unchecked
	}
	if t := v.Type(); t.NumIn() == 0 || t.In(0) != reflect.TypeFor[simt.Thread]() || t.NumOut() > 0 || t.IsVariadic() {
		return nil, k.blame(fmt.Errorf("a kernel takes a simt.Thread and then a fixed list of parameters, and returns nothing; this is a %s", t))
	}
	if err := k.check(); err != nil {
		return nil, k.blame(err)
	}
	return k, nil
}

// Launch queues a run of the kernel, and returns at once.
//
// Each argument has exactly its parameter's type, except that a contiguous
// array stands for a slice of its elements. An array may also stand for a slice
// of arrays, structs or complex numbers that its last axis fills: shape (n, 3)
// for [][3]float32. A func argument follows the rules of [New].
//
// In CUDA C++, an array or nil stands for a pointer, an int for any integer that
// holds its value, and a Go struct for a struct with the same fields. The kernel
// is taken to write every array that it does not declare const.
func (k *Kernel) Launch(q *device.Queue, geometry Geometry, args ...any) error {
	if k != nil && k.raw != nil {
		return k.blame(k.launchRaw((*engine.Queue)(q), geometry, args))
	}
	if k == nil || !k.fn.IsValid() {
		return errors.New("kernel: Launch needs a Kernel that New returned without an error")
	}
	return k.blame(k.launch((*engine.Queue)(q), geometry, args))
}

func (k *Kernel) launch(q *engine.Queue, g Geometry, args []any) error {
	if err := q.Err(); err != nil {
		return err
	}
	c, err := newCall(k.fn.Type(), args)
	if err != nil {
		return err
	}
	info := q.Device().Info()
	grid, block, err := g.resolve(info)
	if err != nil {
		return err
	}
	key := k.key(block, c)
	compiled, err := q.Device().Kernel(key, func() (backend.Program, error) {
		compile := func(info *backend.Info) (backend.Program, error) { return k.compile(info, block, c) }
		if err := record.Add(key, compile); err != nil {
			return backend.Program{}, err
		}
		return compile(info)
	})
	if err != nil {
		return err
	}
	if err := g.admits(compiled.IR()); err != nil || slices.Contains(grid[:], 0) {
		return err
	}
	return q.Launch(compiled, grid, max(g.items, arith.OneIf(g.over)), c.args)
}

// key holds all that a launch's code depends on. It starts with a byte that no
// built-in kernel's key does.
func (k *Kernel) key(block [3]int, c *call) []byte {
	key := append(make([]byte, 0, 32), 0)
	numbers := []int{int(k.identity), block[0], block[1], block[2], arith.OneIf(k.unchecked), arith.OneIf(c.aligned)}
	for _, fn := range c.funcs {
		numbers = append(numbers, int(identify(reflect.ValueOf(fn))))
	}
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return key
}

func (k *Kernel) compile(info *backend.Info, block [3]int, c *call) (backend.Program, error) {
	spec := frontend.Spec{Func: loader.Ref{Value: k.fn.Interface()}, Block: block, WarpSize: info.WarpSize, Compact: info.Compact, Aligned: c.aligned}
	for _, fn := range c.funcs {
		spec.Funcs = append(spec.Funcs, frontend.FuncArg{Go: fn})
	}
	code, err := compiler.Kernel(spec, compiler.ChecksFor(info.Checker, k.unchecked))
	if err == nil && code.SharedBytes > info.SharedBytes {
		err = fmt.Errorf("a block needs %d bytes of shared memory, and this device allows %d", code.SharedBytes, info.SharedBytes)
	}
	return backend.Program{IR: code, Func: k.fn.Interface(), Bound: c.funcs}, err
}

// accepted holds the identities of the kernels that have passed check.
var accepted sync.Map

// check compiles the kernel for a typical device, only to see it refused early.
func (k *Kernel) check() error {
	takesFunc := slices.ContainsFunc(slices.Collect(k.fn.Type().Ins()), func(t reflect.Type) bool { return t.Kind() == reflect.Func })
	if _, done := accepted.Load(k.identity); done || takesFunc {
		return nil
	}
	_, err := k.compile(&backend.Info{WarpSize: 32, SharedBytes: math.MaxInt}, [3]int{overThreads, 1, 1}, &call{})
	if err == nil {
		accepted.Store(k.identity, true)
	}
	return err
}

func (k *Kernel) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("kernel: %s: %w", k.name, err)
}

// An identity numbers a function. Instantiations of a generic one may share
// their code, so the type counts too.
type identity int64

var (
	identities   sync.Map
	lastIdentity atomic.Int64
)

func identify(fn reflect.Value) identity {
	key := struct {
		code uintptr
		typ  reflect.Type
	}{fn.Pointer(), fn.Type()}
	id, known := identities.Load(key)
	if !known {
		id, _ = identities.LoadOrStore(key, identity(lastIdentity.Add(1)))
	}
	return id.(identity)
}
