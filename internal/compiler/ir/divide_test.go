package ir

import (
	"math/rand/v2"
	"testing"
)

func TestDivisionByConstants(t *testing.T) {
	testDivision[int8](t, I8)
	testDivision[uint16](t, U16)
	testDivision[int32](t, I32)
	testDivision[uint32](t, U32)
	testDivision[int64](t, I64)
	testDivision[uint64](t, U64)
}

func testDivision[T int8 | uint16 | int32 | uint32 | int64 | uint64](t *testing.T, typ Type) {
	random := rand.New(rand.NewPCG(1, 2))
	var numbers []T
	for shift := range typ.Width() {
		power := T(1) << shift
		numbers = append(numbers, power-1, power, power+1, -power, -power-1, T(random.Uint64()>>shift))
	}
	for _, d := range numbers {
		if d == 0 {
			continue
		}
		var f Func
		b := NewBuilder(&f)
		param := b.Param(typ)
		quotient, remainder := b.Op(Div, param, Const(typ, uint64(d))), b.Op(Rem, param, Const(typ, uint64(d)))
		for _, x := range append(numbers, d-1, 3*d, 3*d-1) {
			values := map[*Value]uint64{param: typ.Canonical(uint64(x))}
			valueOf := func(v *Value) uint64 { return values[v] + v.Bits }
			for _, in := range f.Body.Instrs {
				if in.Op == Div || in.Op == Rem {
					t.Fatalf("dividing by %s %d still takes a %s", typ, d, in.Op)
				}
				var args [3]uint64
				for i, arg := range in.Args {
					args[i] = valueOf(arg)
				}
				values[in.Results[0]] = Evaluator(in.Op, in.Results[0].Type, in.Args[0].Type)(args[0], args[1], args[2])
			}
			if q, r := T(valueOf(quotient)), T(valueOf(remainder)); q != x/d || r != x%d {
				t.Fatalf("%s %d / %d = %d remainder %d, want %d remainder %d", typ, x, d, q, r, x/d, x%d)
			}
		}
	}
}
