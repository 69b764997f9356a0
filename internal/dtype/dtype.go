// Package dtype names the element types of arrays.
package dtype

import (
	"reflect"
	"unsafe"

	"github.com/anywarp/anywarp/simt"
)

// Type is an element type. The zero Type is none of them.
type Type uint8

// The element types.
const (
	Invalid Type = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
)

var descriptions = [...]struct {
	name string
	size int
	in   reflect.Type
}{
	Invalid:  {name: "invalid"},
	Bool:     {"bool", 1, reflect.TypeFor[bool]()},
	Int8:     {"int8", 1, reflect.TypeFor[int8]()},
	Int16:    {"int16", 2, reflect.TypeFor[int16]()},
	Int32:    {"int32", 4, reflect.TypeFor[int32]()},
	Int64:    {"int64", 8, reflect.TypeFor[int64]()},
	Uint8:    {"uint8", 1, reflect.TypeFor[uint8]()},
	Uint16:   {"uint16", 2, reflect.TypeFor[uint16]()},
	Uint32:   {"uint32", 4, reflect.TypeFor[uint32]()},
	Uint64:   {"uint64", 8, reflect.TypeFor[uint64]()},
	Float16:  {"float16", 2, reflect.TypeFor[simt.Float16]()},
	BFloat16: {"bfloat16", 2, reflect.TypeFor[simt.BFloat16]()},
	Float32:  {"float32", 4, reflect.TypeFor[float32]()},
	Float64:  {"float64", 8, reflect.TypeFor[float64]()},

	Complex64:  {"complex64", 8, reflect.TypeFor[complex64]()},
	Complex128: {"complex128", 16, reflect.TypeFor[complex128]()},
}

var byKind = [...]Type{
	reflect.Bool: Bool, reflect.Float32: Float32, reflect.Float64: Float64, reflect.Complex64: Complex64, reflect.Complex128: Complex128,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64, reflect.Int: Int64,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64, reflect.Uint: Uint64,
}

// For returns the element type that stores a T.
func For[T any]() Type { return Of(reflect.TypeFor[T]()) }

// Of returns the element type that stores a Go type, or Invalid.
func Of(t reflect.Type) Type {
	switch kind := t.Kind(); {
	case int(kind) < len(byKind):
		return byKind[kind]
	case t == Float16.Go():
		return Float16
	case t == BFloat16.Go():
		return BFloat16
	}
	return Invalid
}

func (t Type) String() string { return descriptions[t].name }

// Size returns the bytes that one element takes.
func (t Type) Size() int { return descriptions[t].size }

// Go returns the Go type of an element.
func (t Type) Go() reflect.Type { return descriptions[t].in }

// Word returns the unsigned integer type of t's size, which is at most 8.
func (t Type) Word() Type { return [...]Type{1: Uint8, 2: Uint16, 4: Uint32, 8: Uint64}[t.Size()] }

// Infinity returns the bits of a floating-point type's +Inf, and 0 for other types.
func (t Type) Infinity() uint64 {
	return [...]uint64{Float16: 0x7c00, BFloat16: 0x7f80, Float32: 0xff << 23, Float64: 0x7ff << 52, Complex128: 0}[t]
}

// Widen returns the value of a 16-bit floating-point type's bits.
func (t Type) Widen(bits uint16) float32 {
	if t == Float16 {
		return simt.Float16FromBits(bits).Float32()
	}
	return simt.BFloat16FromBits(bits).Float32()
}

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return Int8 <= t && t <= Int64 }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return Int8 <= t && t <= Uint64 }

// IsFloat reports whether t is a real floating-point type of any width.
func (t Type) IsFloat() bool { return Float16 <= t && t <= Float64 }

// IsComplex reports whether t is a complex type.
func (t Type) IsComplex() bool { return t >= Complex64 }

// Part returns the type of a complex type's two parts, and any other type itself.
func (t Type) Part() Type {
	if t.IsComplex() {
		return t - Complex64 + Float32
	}
	return t
}

// IsHalf reports whether t is one of the 16-bit floating-point storage types.
func (t Type) IsHalf() bool { return t == Float16 || t == BFloat16 }

// Elements returns the same memory as a slice of T.
func Elements[T any](bytes []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(element)))
}
