package kernel

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
)

// maxWords is how many 64-bit arguments every device takes, less the one that
// a fault is reported through.
const maxWords = 511

// A call is a launch's arguments, checked and taken apart.
type call struct {
	args    []engine.Arg
	funcs   []any
	aligned bool // every array starts on a boundary that allows the widest access
}

func newCall(signature reflect.Type, args []any) (*call, error) {
	if want := signature.NumIn() - 1; len(args) != want {
		return nil, fmt.Errorf("it takes %d arguments after its simt.Thread, and was given %d", want, len(args))
	}
	c := &call{args: make([]engine.Arg, 0, 2*len(args)), aligned: true}
	for i, arg := range args {
		if err := c.add(signature.In(i+1), arg); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	if len(c.args) > maxWords {
		return nil, fmt.Errorf("its arguments hold %d numbers, and the limit is %d; pass the large ones in an array", len(c.args), maxWords)
	}
	return c, nil
}

func (c *call) add(want reflect.Type, arg any) error {
	v := reflect.ValueOf(arg)
	holder, isArray := arg.(graph.Holder)
	switch {
	case !v.IsValid(), (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil():
		return fmt.Errorf("the parameter is a %s, and the argument is nil", want)
	case want.Kind() == reflect.Slice && isArray:
		return c.addArray(want, graph.NodeOf(holder))
	case want.Kind() == reflect.Slice:
		return fmt.Errorf("the parameter is a %s, so pass an array, not a %T; array.From copies a slice to the device", want, arg)
	case !v.Type().AssignableTo(want) && v.CanConvert(want):
		return fmt.Errorf("the parameter has type %s, and the argument has type %T; convert it, as in %[1]s(x), even if it is a constant", want, arg)
	case !v.Type().AssignableTo(want):
		return fmt.Errorf("the parameter has type %s, and the argument has type %T", want, arg)
	case want.Kind() == reflect.Func:
		c.funcs = append(c.funcs, arg)
	default:
		c.addNumbers(v)
	}
	return nil
}

func (c *call) addNumbers(v reflect.Value) {
	add := func(bits uint64) { c.args = append(c.args, engine.Arg{Bits: bits}) }
	addFloat := func(x float64, size uintptr) { add(floatBits(x, size)) }
	switch {
	case v.Kind() == reflect.Bool:
		add(uint64(arith.OneIf(v.Bool())))
	case v.CanInt():
		add(uint64(v.Int()))
	case v.CanUint():
		add(v.Uint())
	case v.CanFloat():
		addFloat(v.Float(), v.Type().Size())
	case v.CanComplex():
		addFloat(real(v.Complex()), v.Type().Size()/2)
		addFloat(imag(v.Complex()), v.Type().Size()/2)
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			c.addNumbers(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			c.addNumbers(v.Field(i))
		}
	}
}

func (c *call) addArray(want reflect.Type, n *graph.Node) error {
	if err := checkStored(n); err != nil {
		return err
	}
	width := max(int(want.Elem().Size())/n.Type.Size(), 1)
	switch {
	case !consistsOf(want.Elem(), n.Type):
		return fmt.Errorf("the parameter is a %s, and the array holds %s", want, n.Type)
	case width > 1 && (len(n.Shape) == 0 || n.Shape[len(n.Shape)-1] != width):
		return fmt.Errorf("the parameter is a %s, so the array's last axis must have length %d, and its shape is %v", want, width, n.Shape)
	case !n.IsContiguous():
		return errScattered(n)
	}
	c.aligned = c.aligned && n.ByteOffset()%ir.AllocationAlign == 0
	c.args = append(c.args,
		engine.Arg{Buffer: n.Stored(), Bits: uint64(n.ByteOffset())},
		engine.Arg{Bits: uint64(n.Shape.Size() / width)})
	return nil
}

func checkStored(n *graph.Node) error {
	err := n.Err()
	if err == nil && n.Stored() == nil {
		return errors.New("an expression has no memory; pass the array that its Eval returns")
	}
	return err
}

func errScattered(n *graph.Node) error {
	return fmt.Errorf("the array, of shape %v, is a view that is not contiguous; pass the copy that its Eval returns", n.Shape)
}

func floatBits(x float64, size uintptr) uint64 {
	if size == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// consistsOf reports whether a type is one or more elements, and nothing else.
func consistsOf(t reflect.Type, element dtype.Type) bool {
	switch own := dtype.Of(t); {
	case own != dtype.Invalid:
		return own == element || own.Part() == element
	case t.Kind() == reflect.Array:
		return t.Len() > 0 && consistsOf(t.Elem(), element)
	case t.Kind() != reflect.Struct:
		return false
	}
	for field := range t.Fields() {
		if !consistsOf(field.Type, element) {
			return false
		}
	}
	return t.NumField() > 0
}
