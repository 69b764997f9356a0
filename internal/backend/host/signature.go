package host

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/simt"
)

// A signature tells how to put a Go function's arguments back together from
// the flat Args of a launch. It writes memory directly, because reflection will
// not set unexported fields.
type signature struct {
	params  []param
	threads []int // the parameters that are a simt.Thread
	args    int   // how many Args a launch has
}

type param struct {
	typ   reflect.Type
	parts []part
	fixed reflect.Value // of a func, which is the same in every launch
}

// A part is a number, a bool or a slice within a parameter.
type part struct {
	offset uintptr
	size   uintptr // of the number, or of the slice's elements
	slice  bool
}

func newSignature(f reflect.Type, bound []any) (*signature, error) {
	s := &signature{params: make([]param, f.NumIn())}
	for i := range s.params {
		p := &s.params[i]
		switch p.typ = f.In(i); {
		case p.typ == reflect.TypeFor[simt.Thread]():
			s.threads = append(s.threads, i)
			p.fixed = reflect.Zero(p.typ)
		case p.typ.Kind() == reflect.Func:
			if len(bound) == 0 || bound[0] == nil || !reflect.TypeOf(bound[0]).ConvertibleTo(p.typ) {
				return nil, fmt.Errorf("no %v is bound to parameter %d", p.typ, i+1)
			}
			p.fixed, bound = reflect.ValueOf(bound[0]).Convert(p.typ), bound[1:]
		default:
			if err := s.takeApart(p, p.typ, 0); err != nil {
				return nil, fmt.Errorf("parameter %d: %w", i+1, err)
			}
		}
	}
	if len(bound) > 0 {
		return nil, fmt.Errorf("a bound %T has no parameter", bound[0])
	}
	return s, nil
}

// takeApart adds to p the parts of the t that lies at an offset within it.
func (s *signature) takeApart(p *param, t reflect.Type, offset uintptr) error {
	switch kind := t.Kind(); {
	case reflect.Bool <= kind && kind <= reflect.Float64:
		p.parts = append(p.parts, part{offset: offset, size: t.Size()})
		s.args++
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		half := t.Size() / 2
		p.parts = append(p.parts, part{offset: offset, size: half}, part{offset: offset + half, size: half})
		s.args += 2
	case kind == reflect.Slice:
		p.parts = append(p.parts, part{offset: offset, size: t.Elem().Size(), slice: true})
		s.args += 2
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			if err := s.takeApart(p, t.Elem(), offset+i*t.Elem().Size()); err != nil {
				return err
			}
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if err := s.takeApart(p, field.Type, offset+field.Offset); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("a launch cannot pass a %v; use numbers, bools, slices, and structs and arrays of them", t)
	}
	return nil
}

// rebuild returns the function's arguments, with zero Threads.
func (s *signature) rebuild(args []backend.Arg) ([]reflect.Value, error) {
	if len(args) != s.args {
		return nil, fmt.Errorf("launched with %d flattened arguments, but takes %d", len(args), s.args)
	}
	values := make([]reflect.Value, len(s.params))
	for i, p := range s.params {
		if p.fixed.IsValid() {
			values[i] = p.fixed
			continue
		}
		value := reflect.New(p.typ)
		for _, part := range p.parts {
			at := unsafe.Add(value.UnsafePointer(), part.offset)
			if !part.slice {
				storeNumber(at, part.size, args[0].Bits)
				args = args[1:]
				continue
			}
			if err := storeSlice(at, part.size, args[0].Span, args[1].Bits); err != nil {
				return nil, fmt.Errorf("parameter %d: %w", i+1, err)
			}
			args = args[2:]
		}
		values[i] = value.Elem()
	}
	return values, nil
}

func storeNumber(at unsafe.Pointer, size uintptr, bits uint64) {
	switch size {
	case 1:
		*(*uint8)(at) = uint8(bits)
	case 2:
		*(*uint16)(at) = uint16(bits)
	case 4:
		*(*uint32)(at) = uint32(bits)
	default:
		*(*uint64)(at) = bits
	}
}

// nothing is where empty slices point: on a device, no slice is nil.
var nothing uint64

func storeSlice(at unsafe.Pointer, elementSize uintptr, span backend.Span, length uint64) error {
	type header struct {
		data     unsafe.Pointer
		len, cap int
	}
	data := unsafe.Pointer(&nothing)
	if length > 0 && elementSize > 0 {
		var memory []byte
		if span.Memory != nil {
			memory = span.Memory.Bytes()
		}
		if uint(span.Offset) > uint(len(memory)) || length > uint64(len(memory)-span.Offset)/uint64(elementSize) {
			return fmt.Errorf("%d elements of %d bytes at offset %d lie outside an allocation of %d bytes", length, elementSize, span.Offset, len(memory))
		}
		data = unsafe.Pointer(&memory[span.Offset])
	}
	*(*header)(at) = header{data, int(length), int(length)}
	return nil
}
