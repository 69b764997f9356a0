//go:build thorough

package linalg_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/simt"
)

func hostFor(t *testing.T) *device.Queue {
	q := openHost()
	t.Cleanup(func() { _ = q.Close() })
	return q
}

func elementsOf[T array.Element](t *testing.T, x array.Operand[T]) []T {
	t.Helper()
	elements, err := x.ToSlice()
	if err != nil {
		t.Fatal(err)
	}
	return elements
}

// lengths are those of the axes that the letters of a subscript name.
var lengths = map[rune]int{'a': 2, 'b': 3, 'i': 4, 'j': 5, 'k': 6, 'l': 2, '1': 1, '0': 0}

func shapeOf(subscript string) (shape []int, size int) {
	size = 1
	for _, letter := range subscript {
		shape, size = append(shape, lengths[letter]), size*lengths[letter]
	}
	return shape, size
}

// einsum is NumPy's, in plain Go.
func einsum(subscripts [3]string, x, y []complex128) []complex128 {
	_, size := shapeOf(subscripts[2])
	result, at := make([]complex128, size), map[rune]int{}
	index := func(subscript string) (i int) {
		for _, letter := range subscript {
			i = i*lengths[letter] + at[letter]
		}
		return i
	}
	var visit func(letters []rune)
	visit = func(letters []rune) {
		if len(letters) == 0 {
			result[index(subscripts[2])] += x[index(subscripts[0])] * y[index(subscripts[1])]
			return
		}
		for at[letters[0]] = range lengths[letters[0]] {
			visit(letters[1:])
		}
	}
	visit(slices.Compact(slices.Sorted(slices.Values([]rune(subscripts[0] + subscripts[1])))))
	return result
}

func TestProductsFollowNumPy(t *testing.T) {
	type operand = array.Operand[complex128]
	type product = func(x, y operand) array.Expr[complex128]
	matMul := func(x, y operand) array.Expr[complex128] { return linalg.MatMul(x, y) }
	vecDot := func(x, y operand) array.Expr[complex128] { return linalg.VecDot(array.Conj(x), y) }
	tensorDot := func(xAxes, yAxes []int) product {
		return func(x, y operand) array.Expr[complex128] { return linalg.TensorDot(x, y, xAxes, yAxes) }
	}
	q, r := hostFor(t), rand.New(rand.NewPCG(1, 2))
	for text, f := range map[string]product{
		"ik,kj,ij": matMul, "k,kj,j": matMul, "ik,k,i": matMul, "k,k,": matMul, "k,akj,aj": matMul, "abik,k,abi": matMul,
		"abik,kj,abij": matMul, "ik,abkj,abij": matMul, "a1ik,bkj,abij": matMul, "1ik,kj,1ij": matMul, "b1k,bk1,b11": matMul,
		"i0,0j,ij": matMul, "0,0,": matMul, "0ik,1kj,0ij": matMul,
		"a1k,bk,ab": vecDot, "i0,0,i": vecDot,
		"kil,ljk,ij": tensorDot([]int{0, -1}, []int{2, 0}), "ai,j,aij": tensorDot(nil, nil), "kl,kl,": tensorDot([]int{0, 1}, []int{0, 1}),
		",j,j": tensorDot(nil, nil), "i0,j0,ij": tensorDot([]int{1}, []int{1}),
	} {
		subscripts := [3]string(strings.Split(text, ","))
		var values [2][]complex128
		var factors [2]operand
		for i := range factors {
			shape, size := shapeOf(subscripts[i])
			for range size {
				values[i] = append(values[i], complex(float64(r.IntN(9)-4), float64(r.IntN(9)-4)))
			}
			flat, _ := array.From(q, values[i])
			factors[i] = flat.Reshape(shape...)
		}
		x := f(factors[0], factors[1])
		if got, want := elementsOf(t, x), einsum(subscripts, values[0], values[1]); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
		if want, _ := shapeOf(subscripts[2]); !slices.Equal(x.Shape(), want) {
			t.Errorf("%s: the shape is %v, want %v", text, x.Shape(), want)
		}
	}
}

// TestFusionChangesNothing builds random expressions twice: lazily, and with every step
// stored. Halves round at each step, so a rounding that fusion left out would show.
func TestFusionChangesNothing(t *testing.T) {
	type half = simt.BFloat16
	type expr = array.Expr[half]
	const n = 6
	matMul := func(x, y expr) expr { return linalg.MatMul(x, y, linalg.Using("dots")) }
	steps := []func(x, y expr) expr{
		matMul, matMul, matMul,
		func(x, y expr) expr { return x.Add(y) },
		func(x, y expr) expr { return x.Sub(y.Slice("1")) },
		func(x, _ expr) expr { return array.Tanh(x) },
		func(x, _ expr) expr { return x.Transpose() },
		func(x, _ expr) expr { return x.Flip(0) },
		func(x, _ expr) expr { return x.Reshape(2, 3, n).Transpose(1, 0, 2).Reshape(n, n) },
		func(x, y expr) expr { return matMul(x.Reshape(2, 3, n), y).Reshape(n, n) },
		func(x, y expr) expr { return matMul(x, y.Slice(":, 2")).Broadcast(n, n) },
		func(x, y expr) expr { return x.Max(1).KeepDims().Sub(y) },
		func(x, _ expr) expr { return array.Sort(x, 0) },
		func(x, y expr) expr { return array.Concat(0, matMul(x.Slice(":2"), y), y.Slice("2:")) },
	}
	parent := hostFor(t)
	for seed := range uint64(1500) {
		q, _ := parent.Child()
		r := rand.New(rand.NewPCG(seed, 0))
		var arrays []*array.Array[half]
		var lazy, stored []expr
		add := func(x, twin expr) {
			kept, _ := twin.Eval()
			lazy, stored = append(lazy, x), append(stored, kept.On(q))
		}
		for range 3 {
			values := make([]half, n*n)
			for i := range values {
				values[i] = simt.ToBFloat16(r.NormFloat64() / 2)
			}
			a, _ := array.From(q, values, n, n)
			arrays = append(arrays, a)
			add(a.On(q), a.On(q))
		}
		recent := func() int { return len(lazy) - 1 - min(r.IntN(len(lazy)), r.IntN(3)) }
		for range 1 + r.IntN(6) {
			step, i, j := steps[r.IntN(len(steps))], recent(), r.IntN(len(lazy))
			add(step(lazy[i], lazy[j]), step(stored[i], stored[j]))
		}

		var work []array.Assignment
		var wanted []expr
		for k := range 1 + r.IntN(3) {
			i := recent()
			switch wanted = append(wanted, stored[i]); r.IntN(3) {
			case 0:
				work = append(work, lazy[i].ToNew(&arrays[k]))
			case 1:
				arrays[k] = arrays[k].Transpose()
				fallthrough
			default:
				work = append(work, lazy[i].To(arrays[k]))
			}
		}
		if err := array.Assign(work...); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for k, want := range wanted {
			got, want := elementsOf(t, array.Cast[float32](arrays[k])), elementsOf(t, array.Cast[float32](want))
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, result %d: got %v, want %v", seed, k, got, want)
			}
		}
		if err := q.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestZeroFactorsLeaveTermsOut(t *testing.T) {
	q := hostFor(t)
	nans, _ := array.Full(q, math.NaN(), 2, 2)
	x, _ := array.From(q, []float64{1, 2, 3, 4}, 2, 2)
	for i, doubled := range []array.Operand[float64]{
		linalg.Axpby(2, x, 0, nans), linalg.Axpby(0, nans, 2, x), linalg.Axpby(2, x, 0, nil), linalg.Axpby(3, x, -1, x), linalg.Gemm(0, nans, nans, 2, x),
	} {
		if got := elementsOf(t, doubled); !slices.Equal(got, []float64{2, 4, 6, 8}) {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}

func TestGELUOverItsRange(t *testing.T) {
	checkGELU[float32](t, 0x1p-22)
	checkGELU[float64](t, 0x1p-51)
}

func checkGELU[T float32 | float64](t *testing.T, tolerance float64) {
	q, inputs := hostFor(t), []T{-1e30, -100, 0, 100, 1e30, T(math.Inf(1))}
	for x := T(-10); x < 10; x += 0x1p-8 {
		inputs = append(inputs, x)
	}
	column, _ := array.From(q, inputs, len(inputs), 1)
	one, _ := array.From(q, []T{1})
	for i, y := range elementsOf(t, linalg.Gemm(1, column, one, 0, nil).GELU()) {
		x, got := float64(inputs[i]), float64(y)
		if want := x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))); got != want && !(math.Abs(got-want) <= tolerance*min(math.Abs(x), 10)) {
			t.Errorf("GELU(%v) is %v in %T, want %v", x, got, y, want)
		}
	}
}

// TestLayerIsOneLaunch follows the fusion that package graph plans all the way to a device.
func TestLayerIsOneLaunch(t *testing.T) {
	q, err := device.Open("sim32")
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	var all [4]*array.Array[simt.BFloat16]
	for i := range all {
		all[i], _ = array.Zeros[simt.BFloat16](q, 32, 32)
	}
	x, c, y, saved := all[0], all[1], all[2], all[3]
	d := (*engine.Queue)(q).Device()
	before := d.Stats()
	pre := linalg.Gemm(2, x, x.Transpose(), 3, c, linalg.Using("tiles-32x32")).Bias(x.Slice("0"))
	if err := array.Assign(pre.GELU().To(y), pre.To(saved)); err != nil {
		t.Fatal(err)
	}
	if after := d.Stats(); after.Launches != before.Launches+1 || after.Allocations != before.Allocations {
		t.Errorf("it took %d launches and %d allocations", after.Launches-before.Launches, after.Allocations-before.Allocations)
	}
}

func TestNormsOfMixedSizes(t *testing.T) {
	q := hostFor(t)
	for _, pair := range []complex128{0, 0x1p-63 + 0x3p-65i, 0x1p32 + 0x3p31i, 1e-40 + 1e38i, 1e-30 + 1e-15i, 2e38 + 2e38i} {
		x, _ := array.From(q, []float32{float32(real(pair)), float32(imag(pair))})
		if got, want := float64(elementsOf(t, linalg.Norm(x))[0]), cmplx.Abs(pair); !(math.Abs(got-want) <= want*0x1p-22) {
			t.Errorf("the norm of %v is %v, want %v", pair, got, want)
		}
	}
	empty, _ := array.Zeros[float32](q, 2, 0)
	for _, norm := range []array.Expr[float32]{linalg.Norm(empty, 1), linalg.Norm1(empty, 1), linalg.NormInf(empty, 1)} {
		if got := fmt.Sprint(elementsOf(t, norm)); got != "[0 0]" {
			t.Errorf("the norms of empty rows are %s", got)
		}
	}
}

func TestUnusableOperandsAreErrors(t *testing.T) {
	x, _ := array.Zeros[float32](hostFor(t), 2, 2)
	var none *array.Array[float32]
	_, plansErr := linalg.Plans[float32](nil)
	for i, err := range []error{
		linalg.MatMul(x, nil).Err(), linalg.MatMul(none, x).Err(), linalg.TensorDot(none, x, []int{0}, []int{0}).Err(), linalg.TensorDot(x, x, []int{0}, nil).Err(),
		linalg.TensorDot(x, x, []int{0, 0}, []int{0, 1}).Err(), linalg.Gemv(1, none, x, 0, nil).Err(), linalg.Gemm(1, x, x, 0, nil).Bias(nil).ReLU().Err(),
		linalg.Affine[float32]{}.GELU().Err(), linalg.Axpby(0, none, 1, x).Err(), linalg.VecDot(none, none).Err(), linalg.Norm(none).Err(), linalg.NormInf(none).Err(), plansErr,
	} {
		if err == nil || !strings.Contains(err.Error(), " at dense_test.go:") {
			t.Errorf("case %d: got %v, want an error with the call site", i, err)
		}
	}
}
