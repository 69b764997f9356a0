package simd

import (
	"sync"
	"unsafe"
)

// A pad is room for a block of each operand of a float32 function.
type pad struct{ x, y [SplatBytes / 4]float32 }

// A pad would escape from the stack, as kernels are called through func values.
var pads = sync.Pool{New: func() any { return new(pad) }}

// A function is the assembly of one of package simt's, which may round
// differently from the same source compiled by Go. A result must not depend on
// where its element lies, so the assembly gets every element that it can take.
type function struct {
	fast  vectorKernel
	block int
	slow  Kernel
}

// replace is prefer for a function.
func (k *Kernel) replace(fast vectorKernel, block, arity int) {
	f := &function{fast, block, *k}
	*k = func(out unsafe.Pointer, x, y, _ Source, n int) {
		if arity == 1 {
			y = x
		}
		f.apply(out, x, y, n)
	}
}

func (f *function) apply(out unsafe.Pointer, x, y Source, n int) {
	for done := 0; done < n; {
		if n-done >= f.block {
			done += f.fast(skip(out, done), x.skip(done), y.skip(done), Source{}, n-done)
		}
		if rest := min(f.block, n-done); rest > 0 {
			f.applyPadded(skip(out, done), x.skip(done), y.skip(done), rest)
			done += rest
		}
	}
}

// applyPadded computes at most a block. If that needs the slow path, it halves
// the block until it has only the elements that do.
func (f *function) applyPadded(out unsafe.Pointer, x, y Source, n int) {
	p := pads.Get().(*pad)
	for i := range f.block {
		p.x[i], p.y[i] = get[float32](x, min(i, n-1)), get[float32](y, min(i, n-1))
	}
	results := unsafe.Pointer(&p.x)
	ok := f.fast(results, Packed(results), Packed(unsafe.Pointer(&p.y)), Source{}, f.block) > 0
	if ok {
		copy(unsafe.Slice((*float32)(out), n), p.x[:])
	}
	pads.Put(p)

	switch half := n / 2; {
	case ok:
	case n == 1:
		f.slow(out, x, y, Source{}, 1)
	default:
		f.applyPadded(out, x, y, half)
		f.applyPadded(skip(out, half), x.skip(half), y.skip(half), n-half)
	}
}

func skip(floats unsafe.Pointer, n int) unsafe.Pointer {
	return unsafe.Pointer(element[float32](floats, n))
}

func (s Source) skip(n int) Source { return Source{skip(s.Data, n&s.Mask), s.Mask} }
