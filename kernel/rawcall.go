package kernel

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/raw"
)

// rawArgs checks the arguments of a raw kernel, and lays each out in words of its own.
func rawArgs(params []raw.Param, args []any) ([]engine.Arg, error) {
	if len(args) != len(params) {
		return nil, fmt.Errorf("it takes %d arguments, and was given %d", len(params), len(args))
	}
	all := make([]engine.Arg, 0, len(args))
	for i, p := range params {
		start := len(all)
		all = append(all, make([]engine.Arg, backend.RawWords(p.Size))...)
		if err := words(all[start:]).setArg(p, args[i]); err != nil {
			return nil, fmt.Errorf("argument %d: the parameter is %s, %w", i+1, p, err)
		}
	}
	return all, nil
}

// words are the memory of one parameter. Their methods' errors go on from "the parameter is int,".
type words []engine.Arg

func (w words) setArg(p raw.Param, arg any) error {
	mayPoint := p.Size == 8 && (p.Class == 0 || p.Class == gpubin.Pointer || p.Class == gpubin.IntegerOrPointer)
	v := reflect.ValueOf(arg)
	holder, isArray := arg.(graph.Holder)
	switch {
	case arg == nil && mayPoint:
		return nil
	case isArray && mayPoint:
		return w.setPointer(p, holder)
	case arg == nil, isArray, p.Class == gpubin.Pointer:
	case v.Kind() == reflect.Int || v.Kind() == reflect.Uint:
		return w.setInt(p, v)
	case fits(p, v.Type()):
		return w.set(0, v)
	}
	return mismatch(p, arg)
}

func mismatch(p raw.Param, arg any) error {
	advice := fmt.Sprintf("a value of %d bytes, such as a struct with the same fields and padding", p.Size)
	switch {
	case p.Class == gpubin.Pointer && p.Element != dtype.Invalid:
		advice = fmt.Sprint("an array of ", p.Element)
	case p.Class == gpubin.Pointer:
		advice = "an array"
	case p.Lanes > 1 && p.Element != dtype.Invalid:
		advice = fmt.Sprintf("a [%d]%s", p.Size/p.Element.Size(), p.Element.Go())
	case p.Element != dtype.Invalid:
		advice = fmt.Sprint("a value of type ", p.Element.Go())
	case p.Class == gpubin.Float:
		advice = fmt.Sprint("a float", 8*p.Size)
	case p.Class == gpubin.Integer, p.Class == gpubin.IntegerOrPointer:
		advice = fmt.Sprintf("an int%d or a uint%[1]d", 8*p.Size)
	case p.Class != gpubin.Aggregate && p.Size <= 8:
		advice = fmt.Sprintf("a value of exactly its type, such as an int%d", 8*p.Size)
	}
	return fmt.Errorf("and the argument is %s; pass %s", describe(arg), advice)
}

func describe(arg any) string {
	switch t := reflect.TypeOf(arg); {
	case t == nil:
		return "nil"
	case t.Implements(holderType):
		return "an array"
	case t.Kind() == reflect.Struct && dtype.Of(t) == dtype.Invalid, t.Kind() == reflect.Array:
		return fmt.Sprintf("%s, of %d bytes", t, t.Size())
	default:
		return t.String()
	}
}

// fits reports whether nothing that is known of a parameter speaks against a type.
func fits(p raw.Param, t reflect.Type) bool {
	number := dtype.Of(t)
	switch {
	case int(t.Size()) != p.Size && (t.Size() != 0 || p.Size != 1): // C++ has no empty struct
		return false
	case p.Element != dtype.Invalid:
		return consistsOf(t, p.Element)
	case p.Class == gpubin.Float:
		return number.IsFloat()
	case p.Class == gpubin.Integer, p.Class == gpubin.IntegerOrPointer:
		return number.IsInteger() || number == dtype.Bool
	}
	return true
}

// setInt takes a Go int for any integer that holds its value. It never guesses that a parameter is one.
func (w words) setInt(p raw.Param, v reflect.Value) error {
	if p.Class != gpubin.Integer && p.Class != gpubin.IntegerOrPointer || p.Size > 8 {
		return mismatch(p, v.Interface())
	}
	most := uint64(math.MaxUint64) >> (64 - 8*p.Size)
	least := int64(0)
	if p.Element == dtype.Invalid || p.Element.IsSigned() {
		most /= 2
		least = -int64(most) - 1
	}
	var holds bool
	if v.CanInt() {
		w[0].Bits, holds = uint64(v.Int()), v.Int() >= least && uint64(max(v.Int(), 0)) <= most
	} else {
		w[0].Bits, holds = v.Uint(), v.Uint() <= most
	}
	if !holds {
		return fmt.Errorf("and %v is not within %d to %d", v, least, most)
	}
	return nil
}

func (w words) setPointer(p raw.Param, holder graph.Holder) error {
	if v := reflect.ValueOf(holder); v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("and the array is nil; for a null pointer, pass a plain nil")
	}
	n := graph.NodeOf(holder)
	if err := checkStored(n); err != nil {
		return fmt.Errorf("and %w", err)
	}
	switch {
	case p.Element != dtype.Invalid && n.Type.Part() != p.Element && (n.Type != dtype.Bool || p.Element != dtype.Uint8):
		return fmt.Errorf("and the array holds %s; pass an array of %s", n.Type, p.Element)
	case !n.IsContiguous():
		return fmt.Errorf("and %w", errScattered(n))
	case n.ByteOffset()%p.Alignment() != 0:
		return fmt.Errorf("and the array is a view that does not start at a multiple of %d bytes; pass the copy that its Eval returns", p.Alignment())
	}
	w[0] = engine.Arg{Buffer: n.Stored(), Bits: uint64(n.ByteOffset())}
	return nil
}

var holderType = reflect.TypeFor[graph.Holder]()

// set stores a value at an offset. Go lays out structs and arrays as C++ does.
func (w words) set(offset uintptr, v reflect.Value) error {
	store := func(offset uintptr, bits uint64) { w[offset/8].Bits |= bits << (offset % 8 * 8) }
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer && t.Implements(holderType):
		if v.IsNil() {
			return nil
		}
		if !v.CanInterface() {
			return errors.New("and a field that holds an array is not exported")
		}
		return w[offset/8:].setPointer(raw.Param{}, v.Interface().(graph.Holder))
	case t.Kind() == reflect.Int, t.Kind() == reflect.Uint:
		return fmt.Errorf("and the argument holds a Go %s, which is wider than C++'s; use %[1]s32 or %[1]s64", t.Kind())
	case t.Kind() == reflect.Bool:
		store(offset, uint64(arith.OneIf(v.Bool())))
	case v.CanInt():
		store(offset, uint64(v.Int())&(math.MaxUint64>>(64-t.Bits())))
	case v.CanUint():
		store(offset, v.Uint())
	case v.CanFloat():
		store(offset, floatBits(v.Float(), t.Size()))
	case v.CanComplex():
		store(offset, floatBits(real(v.Complex()), t.Size()/2))
		store(offset+t.Size()/2, floatBits(imag(v.Complex()), t.Size()/2))
	case t.Kind() == reflect.Array:
		for i := range v.Len() {
			if err := w.set(offset+uintptr(i)*t.Elem().Size(), v.Index(i)); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if err := w.set(offset+t.Field(i).Offset, v.Field(i)); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("and a GPU cannot use a %s; pass numbers, bools and arrays, or structs of them", t)
	}
	return nil
}
