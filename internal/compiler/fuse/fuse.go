// Package fuse lowers formulas to IR.
package fuse

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"

	// Steps that are more than an instruction call this package's functions.
	_ "github.com/anywarp/anywarp/internal/kernels/scalar"
)

const (
	scalarPath = "github.com/anywarp/anywarp/internal/kernels/scalar"
	simtPath   = "github.com/anywarp/anywarp/simt"
)

var types = [...]ir.Type{
	dtype.Bool: ir.Bool, dtype.Float16: ir.U16, dtype.BFloat16: ir.U16, dtype.Float32: ir.F32, dtype.Float64: ir.F64,
	dtype.Int8: ir.I8, dtype.Int16: ir.I16, dtype.Int32: ir.I32, dtype.Int64: ir.I64,
	dtype.Uint8: ir.U8, dtype.Uint16: ir.U16, dtype.Uint32: ir.U32, dtype.Uint64: ir.U64,
}

// Type returns the IR type that holds an element.
func Type(t dtype.Type) ir.Type { return types[t] }

var instructions = map[formula.Op]ir.Op{
	formula.Where: ir.Select, formula.Neg: ir.Neg, formula.Not: ir.Not,
	formula.Add: ir.Add, formula.Sub: ir.Sub, formula.Mul: ir.Mul, formula.Div: ir.Div,
	formula.Minimum: ir.Min, formula.Maximum: ir.Max, formula.And: ir.And, formula.Or: ir.Or, formula.Xor: ir.Xor,
	formula.Equal: ir.Eq, formula.NotEqual: ir.Ne, formula.Less: ir.Lt, formula.LessEqual: ir.Le,
}

// Instruction returns the instruction of an op that is no more than one, such as Add.
func Instruction(op formula.Op) ir.Op { return instructions[op] }

// Lower builds what some steps of a formula need, and returns their values. It
// first asks given about each step, which must know every Input, Scalar and
// Total, and otherwise may return nil.
func Lower(b *ir.Builder, f formula.Formula, wanted []int, given func(step int) *ir.Value) ([]*ir.Value, error) {
	l := lowerer{b: b, formula: f, given: given, values: make([][]*ir.Value, len(f))}
	results := l.all(wanted)
	return results, l.err
}

type lowerer struct {
	b       *ir.Builder
	formula formula.Formula
	given   func(int) *ir.Value
	values  [][]*ir.Value // a complex step has two
	err     error
}

func (l *lowerer) all(steps []int) (values []*ir.Value) {
	for _, i := range steps {
		if l.values[i] == nil && l.err == nil {
			l.values[i] = l.value(i)
		}
		values = append(values, l.values[i]...)
	}
	return values
}

func (l *lowerer) value(i int) []*ir.Value {
	if v := l.given(i); v != nil {
		return []*ir.Value{v}
	}
	step := l.formula[i]
	switch args := l.all(step.Operands()); {
	case l.err != nil:
		return nil
	case step.Op == formula.Complex, step.Op == formula.Result:
		return args
	case step.Op == formula.Real:
		return args[:1]
	case step.Op == formula.Imag:
		return args[1:]
	case step.Op == formula.Call:
		return l.results(loader.Ref{Value: step.Func.Value}, args)
	default:
		return []*ir.Value{l.step(step, l.formula[step.Args[0]].Type, args)}
	}
}

// step lowers a step whose first operand has the given type.
func (l *lowerer) step(step formula.Step, operand dtype.Type, args []*ir.Value) *ir.Value {
	if op, ok := instructions[step.Op]; ok {
		return l.b.Op(op, args...)
	}
	name := step.Op.String()
	switch op := step.Op; {
	case op == formula.Cast:
		return l.cast(step.Type, operand, args[0])
	case op == formula.Sign, operand.IsInteger():
		return l.call(generic(scalarPath, name, operand), args...)
	case op == formula.FloorDiv, op == formula.Mod:
		return l.call(generic(scalarPath, name+"Float", operand), args...)
	case op == formula.GELU:
		return l.call(loader.Ref{Path: scalarPath, Name: fmt.Sprint("GELUFloat", 8*operand.Size())}, args...)
	case operand == dtype.Float32:
		return l.call(loader.Ref{Path: simtPath, Name: name}, args...)
	case op == formula.IsInf:
		args = append(args, ir.Int(0)) // either sign
	}
	return l.call(loader.Ref{Path: "math", Name: name}, args...)
}

func (l *lowerer) cast(to, from dtype.Type, x *ir.Value) *ir.Value {
	b := l.b
	switch from {
	case to:
		return x
	case dtype.Bool:
		x = b.ToBits(x)
	case dtype.Float16:
		x = b.Op(ir.FromHalf, x)
	case dtype.BFloat16:
		x = b.Bitcast(ir.F32, b.Op(ir.Shl, b.Convert(ir.U32, x), ir.Const(ir.U32, 16)))
	}
	switch {
	case to == dtype.Bool:
		return b.Op(ir.Ne, x, ir.Const(x.Type, 0))
	case to.IsHalf():
		// Float32 holds every narrow integer exactly, and is much the faster.
		through := dtype.Float64
		if x.Type == ir.F32 || x.Type.Size() < 4 {
			through = dtype.Float32
		}
		return l.call(generic(simtPath, "To"+to.Go().Name(), through), b.Convert(Type(through), x))
	}
	return b.Convert(Type(to), x)
}

func generic(importPath, name string, t dtype.Type) loader.Ref {
	return loader.Ref{Path: importPath, Name: name, TypeArgs: []reflect.Type{t.Go()}}
}

func (l *lowerer) call(ref loader.Ref, args ...*ir.Value) *ir.Value {
	if results := l.results(ref, args); l.err == nil {
		return results[0]
	}
	return nil
}

func (l *lowerer) results(ref loader.Ref, args []*ir.Value) []*ir.Value {
	var f function
	if f, l.err = compile(ref); l.err != nil {
		return nil
	}
	return l.b.Call(f.code, args...)
}

type function struct {
	code            *ir.Func
	canFault, loops bool
}

var compiled sync.Map // by funcKey

type funcKey struct {
	code       uintptr
	path, name string
	typ        reflect.Type
	declared   *loader.Declaration
}

func compile(ref loader.Ref) (function, error) {
	key := funcKey{path: ref.Path, name: ref.Name}
	if d, ok := ref.Value.(*loader.Declaration); ok {
		key.declared = d
	} else if ref.Value != nil {
		key.code, key.typ = reflect.ValueOf(ref.Value).Pointer(), reflect.TypeOf(ref.Value)
	} else if len(ref.TypeArgs) > 0 {
		key.typ = ref.TypeArgs[0]
	}
	if f, ok := compiled.Load(key); ok {
		return f.(function), nil
	}
	code, err := compiler.Func(ref)
	if err != nil {
		return function{}, err
	}
	f := function{code, hasUntrustedCheck(code), hasLoop(code)}
	compiled.Store(key, f)
	return f, nil
}
