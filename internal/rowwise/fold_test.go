//go:build thorough

package rowwise

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/internal/strip"
)

// compose applies one map x -> a*x + b and then another, where each is a<<16 | b.
func compose(first, second uint32) uint32 {
	return (first>>16*(second>>16))<<16 | (first*(second>>16)+second)&0xffff
}

var composition = Operator{Op: formula.Call, Func: formula.Binary(compose), Identity: 1 << 16, Initial: 3<<16 | 5}

func anyMap(r *rand.Rand) uint32 { return r.Uint32() | 1<<16 }

// checkFolds compares both scans and the reduction with plain loops.
func checkFolds[E any](t *testing.T, data []E, r rows.Rows, op Operator, initial E, combine func(E, E) E) {
	t.Helper()
	var inclusives, exclusives, totals []E
	for row := range r.Count {
		fold := initial
		for i, v := range data[r.Start(row):r.Start(row+1)] {
			exclusives, fold = append(exclusives, fold), combine(fold, v)
			if i > 0 {
				v = combine(inclusives[len(inclusives)-1], v)
			}
			inclusives = append(inclusives, v)
		}
		totals = append(totals, fold)
	}
	for _, plain := range []bool{true, false} {
		s := sequenceOf(data, r, plain)
		got := make([]E, r.Count)
		must(t, Reduce(s, op, outputOf(got, 1)))
		expect(t, got, totals, "Reduce", op.Op, r.Sizes, plain)
		for isExclusive, want := range map[bool][]E{false: inclusives, true: exclusives} {
			got = make([]E, len(data))
			must(t, Scan(s, op, isExclusive, outputOf(got, 1)))
			expect(t, got, want, "Scan", op.Op, r.Sizes, plain, isExclusive)
		}
	}
}

func TestFoldsOfEveryKindOfRows(t *testing.T) {
	useCores(t, 3)
	cases := []rows.Rows{
		even(1, 1), even(7, 0), even(50_000, 3), even(1, 3*sectionLen+5), ragged(0), ragged(make([]int, sectionLen+9)...),
		ragged(draw(40_000, pareto)...), ragged(slices.Concat([]int{0, 2, 2*sectionLen + 7}, make([]int, sectionLen), []int{tileLen, 0})...),
	}
	for _, edge := range []int{tileLen, sectionLen} {
		for n := edge - 2; n <= edge+1; n++ {
			cases = append(cases, even(2, n), ragged(n, 0, 0, 5))
		}
	}
	for _, r := range cases {
		checkFolds(t, draw(r.Elements, anyMap), r, composition, uint32(composition.Initial), compose)
	}
}

func checkArithmetic[E scalar.Number](t *testing.T, lowest, highest E, bits func(E) uint64) {
	r := ragged(3, 0, 70, 4, 5, 9)
	if E(1)/2 != 0 { // floats have a loop of their own to join sections
		r = ragged(3, 0, 70, sectionLen, 9)
	}
	data := draw(r.Elements, func(r *rand.Rand) E { return E(r.IntN(101) - 50) })
	signs := draw(r.Elements, func(r *rand.Rand) E { return E(r.IntN(2)*2 - 1) })
	checkFolds(t, data, r, Operator{Op: formula.Add, Initial: bits(7)}, 7, func(x, y E) E { return x + y })
	checkFolds(t, signs, r, Operator{Op: formula.Mul, Identity: bits(1), Initial: bits(7)}, 7, func(x, y E) E { return x * y })
	checkFolds(t, data, r, Operator{Op: formula.Minimum, Identity: bits(highest), Initial: bits(7)}, 7, func(x, y E) E { return min(x, y) })
	checkFolds(t, data, r, Operator{Op: formula.Maximum, Identity: bits(lowest), Initial: bits(7)}, 7, func(x, y E) E { return max(x, y) })
}

func checkInteger[E scalar.Integer](t *testing.T, lowest E) {
	bits := func(x E) uint64 { return uint64(x) }
	checkArithmetic(t, lowest, ^lowest, bits)
	r := ragged(3, 0, 4, 9)
	data := draw(r.Elements, func(r *rand.Rand) E { return E(r.Uint64()) })
	checkFolds(t, data, r, Operator{Op: formula.And, Identity: math.MaxUint64, Initial: 7}, 7, func(x, y E) E { return x & y })
	checkFolds(t, data, r, Operator{Op: formula.Or, Initial: 7}, 7, func(x, y E) E { return x | y })
	xor := func(x, y E) E { return x ^ y }
	checkFolds(t, data, r, Operator{Op: formula.Xor, Initial: 7}, 7, xor)
	checkFolds(t, data, r, Operator{Op: formula.Call, Func: formula.Binary(xor), Initial: 7}, 7, xor)
}

func TestEveryOperatorAndType(t *testing.T) {
	checkInteger[int8](t, math.MinInt8)
	checkInteger[int16](t, math.MinInt16)
	checkInteger[int32](t, math.MinInt32)
	checkInteger[int64](t, math.MinInt64)
	checkInteger[uint8](t, 0)
	checkInteger[uint16](t, 0)
	checkInteger[uint32](t, 0)
	checkInteger[uint64](t, 0)
	checkArithmetic(t, float32(math.Inf(-1)), float32(math.Inf(1)), func(x float32) uint64 { return uint64(math.Float32bits(x)) })
	checkArithmetic(t, math.Inf(-1), math.Inf(1), math.Float64bits)
}

// The input is (planes, length, lanes), and the output has gaps and another type.
func TestScansDownColumns(t *testing.T) {
	useCores(t, 3)
	for _, shape := range [][]int{{1, 2, 8}, {700, 3, 9}, {2, 20_000, 8}, {2, 300, minLanes + 3}, {1, 2, 2*maxLanes + 1}} {
		planes, length, lanes := shape[0], shape[1], shape[2]
		data := draw(planes*length*lanes, anyMap)
		for _, isExclusive := range []bool{false, true} {
			want := make([]int64, planes*(length+1)*lanes)
			for line := range planes * lanes {
				plane, lane, fold := line/lanes, line%lanes, uint32(composition.Identity)
				if isExclusive {
					fold = uint32(composition.Initial)
				}
				for i := range length {
					before := fold
					if fold = compose(fold, data[(plane*length+i)*lanes+lane]); !isExclusive {
						before = fold
					}
					want[(plane*(length+1)+i)*lanes+lane] = int64(before)
				}
			}
			s, got := sequenceOf(data, even(planes, length), true), make([]int64, len(want))
			s.Shape, s.Inputs[0].Strides = shape, []int{length * lanes, lanes, 1}
			must(t, ScanLanes(s, composition, isExclusive, outputOf(got, (length+1)*lanes, lanes, 1)))
			expect(t, got, want, "ScanLanes", shape, isExclusive)

			clear(got)
			s.Shape, s.Inputs[0].Strides, s.Rows = []int{planes, lanes, length}, []int{length * lanes, 1, lanes}, even(planes*lanes, length)
			must(t, Scan(s, composition, isExclusive, outputOf(got, (length+1)*lanes, 1, lanes)))
			expect(t, got, want, "Scan", shape, isExclusive)
		}
	}
}

var floatSum = Operator{Op: formula.Add, Identity: 1 << 31}

func TestFloat32SumsAreRoundedOnce(t *testing.T) {
	const n, lanes, tenth = 4 * sectionLen, 8, float32(0.1)
	s, got, want := sequenceOf(slices.Repeat([]float32{tenth}, n), even(1, n), true), make([]float32, n), make([]float32, n)
	for i := range want {
		want[i] = float32(float64(i+1) * float64(tenth))
	}
	must(t, Scan(s, floatSum, false, outputOf(got, 1)))
	expect(t, got, want)
	must(t, Reduce(s, floatSum, outputOf(got, 1)))
	expect(t, got[:1], want[n-1:])

	s.Shape, s.Inputs[0].Strides, s.Rows = []int{n / lanes, lanes}, []int{lanes, 1}, even(1, n/lanes)
	must(t, ScanLanes(s, floatSum, false, outputOf(got, 1, n/lanes)))
	expect(t, got, slices.Repeat(want[:n/lanes], lanes))
}

func TestSumsDoNotDependOnCores(t *testing.T) {
	r := ragged(5, 3*sectionLen, 1000, sectionLen)
	s, sum := sequenceOf(draw(r.Elements, (*rand.Rand).NormFloat64), r, true), Operator{Op: formula.Add}
	var first []float64
	for _, cores := range []int{1, 2, 7} {
		useCores(t, cores)
		got := make([]float64, r.Elements+r.Count)
		must(t, Scan(s, sum, false, outputOf(got, 1)))
		must(t, Reduce(s, sum, outputOf(got[r.Elements:], 1)))
		if first == nil {
			first = got
		}
		expect(t, got, first, cores)
	}
}

func quotient(x, y uint32) uint32 { return x/y + 1 }

func TestPanicsAreFaults(t *testing.T) {
	useCores(t, 3)
	const n = 3 * sectionLen
	data, out := slices.Repeat([]uint32{1}, n), outputOf(make([]uint32, n), 1)
	data[n/2] = 0
	s, op := sequenceOf(data, even(1, n), true), Operator{Op: formula.Call, Func: formula.Binary(quotient), Identity: 1}
	lanes, mapped := s, s
	lanes.Shape, lanes.Rows, lanes.Inputs = []int{n / 8, 8}, even(1, n/8), []strip.Operand{outputOf(data, 8, 1).Operand}
	mapped.Formula = append(mapped.Formula, formula.Step{Op: formula.Call, Type: out.Type, Func: op.Func})
	_, _, sortErr := sortAll[uint32, int32](Sort{Sequence: mapped, WantsKeys: true})
	for i, err := range []error{
		Scan(s, op, false, out), Reduce(s, op, out), Scan(mapped, Operator{Op: formula.Add}, false, out),
		ScanLanes(lanes, op, false, outputOf(make([]uint32, n), 8, 1)), sortErr,
	} {
		if fault, ok := errors.AsType[*ir.Fault](err); !ok || fault.Kernel != "quotient" {
			t.Errorf("call %d gave %v, want a fault in quotient", i, err)
		}
	}
}
