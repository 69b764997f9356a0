package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/formula"
)

// An element is a type as package dtype names it, and as the IR holds it.
type element struct {
	name string
	ir.Type
}

var (
	boolean  = element{"Bool", ir.Bool}
	float16  = element{"Float16", ir.U16}
	bfloat16 = element{"BFloat16", ir.U16}
	single   = element{"Float32", ir.F32}
	double   = element{"Float64", ir.F64}
	integers = []element{
		{"Int8", ir.I8}, {"Int16", ir.I16}, {"Int32", ir.I32}, {"Int64", ir.I64},
		{"Uint8", ir.U8}, {"Uint16", ir.U16}, {"Uint32", ir.U32}, {"Uint64", ir.U64},
	}
	numbers = append([]element{single, double}, integers...)
)

// sharers returns the elements that use e's loop for an operation, which for one
// that ignores signs is an unsigned integer's.
func (e element) sharers(ignoresSign bool) []element {
	switch {
	case !ignoresSign || !e.IsInteger():
		return []element{e}
	case e.IsSigned():
		return nil
	}
	return []element{e, {"I" + strings.TrimPrefix(e.name, "Ui"), signed(e.Size())}}
}

// node returns the result of a new instruction.
func node(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return (&ir.Instr{Op: op, Args: args}).AddResult(t)
}

func kernelSlot(e element, op formula.Op) string {
	return fmt.Sprintf("kernels[dtype.%s][formula.%v]", e.name, op)
}

func lowerFirst(s string) string { return strings.ToLower(s[:1]) + s[1:] }

// A catalog is a list of kernels.
type catalog []kernel

// add defines op for e, given the result in terms of the operands.
func (c *catalog) add(op formula.Op, e element, define func(v ...*ir.Value) *ir.Value) {
	signMatters := []formula.Op{
		formula.Abs, formula.Minimum, formula.Maximum, formula.ShiftRight, formula.Less, formula.LessEqual,
	}
	k := kernel{name: lowerFirst(op.String()) + e.name, params: ir.NewValues(slices.Repeat([]ir.Type{e.Type}, op.Arity())...)}
	if op == formula.Where {
		k.params[0].Type = ir.Bool
	}
	for _, sharer := range e.sharers(!slices.Contains(signMatters, op)) {
		k.slots = append(k.slots, kernelSlot(sharer, op))
	}
	if k.slots != nil {
		k.result = define(k.params...)
		*c = append(*c, k)
	}
}

// direct defines an op that is one instruction of the IR.
func (c *catalog) direct(op formula.Op, e element, instruction ir.Op) {
	c.add(op, e, func(v ...*ir.Value) *ir.Value {
		if instruction.IsComparison() {
			return node(instruction, ir.Bool, v...)
		}
		return node(instruction, e.Type, v...)
	})
}

func (c *catalog) cast(from, to element, define func(x *ir.Value) *ir.Value) {
	params := ir.NewValues(from.Type)
	*c = append(*c, kernel{
		name:   "cast" + from.name + "To" + to.name,
		slots:  []string{fmt.Sprintf("casts[dtype.%s][dtype.%s]", from.name, to.name)},
		params: params,
		result: define(params[0]),
	})
}

func arithmeticKernels(isa isa) catalog {
	var c catalog
	for _, e := range numbers {
		c.direct(formula.Neg, e, ir.Neg)
		c.direct(formula.Add, e, ir.Add)
		c.direct(formula.Sub, e, ir.Sub)
		if e.IsFloat() || e.Size() == 2 || e.Size() == 4 || e.Size() == 8 && isa == avx512 {
			c.direct(formula.Mul, e, ir.Mul)
		}
		c.direct(formula.Minimum, e, ir.Min)
		c.direct(formula.Maximum, e, ir.Max)
		switch {
		case e.IsFloat():
			c.floatArithmetic(e)
		case e.IsSigned():
			c.add(formula.Abs, e, func(v ...*ir.Value) *ir.Value {
				return node(ir.Max, e.Type, v[0], node(ir.Neg, e.Type, v[0]))
			})
		}
	}
	c.casts()
	return c
}

func (c *catalog) floatArithmetic(e element) {
	t := e.Type
	c.direct(formula.Div, e, ir.Div)
	c.direct(formula.Abs, e, ir.Abs)
	c.direct(formula.Sqrt, e, ir.Sqrt)
	c.direct(formula.Floor, e, ir.Floor)
	c.direct(formula.Ceil, e, ir.Ceil)
	c.direct(formula.Trunc, e, ir.Trunc)
	c.direct(formula.RoundToEven, e, ir.RoundToEven)
	c.add(formula.Copysign, e, func(v ...*ir.Value) *ir.Value {
		return node(ir.Or, t, node(ir.Abs, t, v[0]), node(ir.And, t, v[1], ir.Const(t, signBit(t))))
	})
}

func (c *catalog) casts() {
	convert := func(from, to element) {
		c.cast(from, to, func(x *ir.Value) *ir.Value { return node(ir.Convert, to.Type, x) })
	}
	convert(single, double)
	convert(double, single)
	for _, e := range integers {
		if e.Size() <= 4 {
			convert(e, single)
		}
		if e.Type == ir.I32 {
			convert(e, double)
			convert(single, e)
		}
		if e.Size() < 8 {
			convert(e, element{"Int64", ir.I64})
		}
	}
	for _, e := range []element{single, double, {"Int32", ir.I32}, {"Int64", ir.I64}} {
		one := ir.Const(e.Type, 1)
		if e.IsFloat() {
			one = ir.Float(e.Type, 1)
		}
		c.cast(boolean, e, func(x *ir.Value) *ir.Value { return node(ir.Select, e.Type, x, one, ir.Const(e.Type, 0)) })
	}
	c.cast(single, float16, func(x *ir.Value) *ir.Value { return node(ir.ToHalf, ir.U16, x) })
	c.cast(float16, single, func(x *ir.Value) *ir.Value { return node(ir.FromHalf, ir.F32, x) })
	c.cast(bfloat16, single, func(x *ir.Value) *ir.Value {
		return node(ir.Shl, ir.U32, node(ir.Convert, ir.U32, x), ir.Const(ir.U32, 16))
	})
}

func logicKernels() catalog {
	var c catalog
	for _, e := range numbers {
		c.direct(formula.Equal, e, ir.Eq)
		c.direct(formula.NotEqual, e, ir.Ne)
		c.direct(formula.Less, e, ir.Lt)
		c.direct(formula.LessEqual, e, ir.Le)
		c.direct(formula.Where, e, ir.Select)
		if e.IsFloat() {
			c.add(formula.IsNaN, e, func(v ...*ir.Value) *ir.Value { return node(ir.Ne, ir.Bool, v[0], v[0]) })
			c.add(formula.IsInf, e, func(v ...*ir.Value) *ir.Value {
				return node(ir.Eq, ir.Bool, node(ir.Abs, e.Type, v[0]), ir.Float(e.Type, math.Inf(1)))
			})
			continue
		}
		c.bitwise(e)
		c.direct(formula.Not, e, ir.Not)
		if e.Size() == 4 {
			c.direct(formula.ShiftLeft, e, ir.Shl)
			c.direct(formula.ShiftRight, e, ir.Shr)
		}
	}
	c.bitwise(boolean)
	c.direct(formula.Not, boolean, ir.Not)
	return c
}

func (c *catalog) bitwise(e element) {
	c.direct(formula.And, e, ir.And)
	c.direct(formula.Or, e, ir.Or)
	c.direct(formula.Xor, e, ir.Xor)
}
