//go:build thorough

package complexes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
)

func onDevices(t *testing.T, test func(*testing.T, *device.Queue)) {
	t.Helper()
	for _, name := range []string{"host", "sim32", "sim64"} {
		t.Run(name, func(t *testing.T) {
			q, err := device.Open(name)
			check.OK(t, err)
			test(t, q)
			check.OK(t, q.Close())
		})
	}
}

func stats(q *device.Queue) engine.Stats { return (*engine.Queue)(q).Device().Stats() }

func TestParts(t *testing.T) {
	onDevices(t, func(t *testing.T, q *device.Queue) {
		z := check.Upload(t, q, []complex64{3 + 4i, -2.5 + 0i, 0 - 1.5i})
		expect(t, "Real", array.Real[float32](z), 3, -2.5, 0)
		expect(t, "Imag", array.Imag[float64](z), 4, 0, -1.5)
		expect(t, "Magnitude", array.Magnitude[float32](z), 5, 2.5, 1.5)
		expect(t, "Angle", array.Angle[float64](z.Slice("1:")), math.Pi, -math.Pi/2)
		expect(t, "Conj", array.Conj(z), 3-4i, -2.5, 1.5i)
		expect(t, "Square", array.Square(z), -7+24i, 6.25, -2.25)
		expect(t, "Round", array.Round(z), 3+4i, -2, -2i)
		expect(t, "Cast to int", array.Cast[int8](z), 3, -2, 0)
		expect(t, "Cast to bool", array.Cast[bool](z.AddScalar(2.5)), true, false, true)
		expect(t, "Cast from int", array.Cast[complex128](check.Upload(t, q, []int{1 << 40})), 1<<40)
		expect(t, "Where", array.Where(z.EqualScalar(-2.5), array.Scalar[complex64](1i), z), 3+4i, 1i, -1.5i)

		re, im := array.Parts[float32](z)
		expect(t, "FromParts", array.FromParts[complex128](re.Slice(":2, None"), im), 3+4i, 3, 3-1.5i, -2.5+4i, -2.5, -2.5-1.5i)
		check.OK(t, im.Slice("1:").Fill(7))
		expect(t, "a write to a part", z, 3+4i, -2.5+7i, 7i)
		check.OK(t, array.FromParts[complex64](im, re).Into(z))
		expect(t, "parts exchanged", z, 4+3i, 7-2.5i, 7)
		check.OK(t, array.Assign(z.Slice("2:").Neg().To(z.Slice("2:")), re.Slice("0").To(im.Slice("2:"))))
		expect(t, "a part stored after its whole", z, 4+3i, 7-2.5i, -7+4i)

		expect(t, "a part of nothing", array.Imag[float32](check.Upload(t, q, []complex64{}, 0)))

		odd := check.Upload(t, q, []complex128{1, complex(1, math.NaN()), complex(math.Inf(-1), 0), complex(math.NaN(), math.Inf(1))})
		expect(t, "IsNaN", array.IsNaN(odd), false, true, false, true)
		expect(t, "IsInf", array.IsInf(odd), false, false, true, true)
		expect(t, "IsFinite", array.IsFinite(odd), true, false, false, false)
		expect(t, "NotEqual", odd.NotEqual(odd), false, true, false, true)
	})
}

func TestOverlap(t *testing.T) {
	onDevices(t, func(t *testing.T, q *device.Queue) {
		const n = 60
		data := wholeNumbers[complex128](n * n)
		z := check.Upload(t, q, data, n, n)
		q.ResetPeak()
		before := stats(q)
		check.OK(t, z.Mul(z).DivScalar(1i).Into(z))
		if after := stats(q); after.Peak > before.InUse || after.Launches != before.Launches+1 {
			t.Errorf("work in place went from %+v to %+v, want one launch and no memory", before, after)
		}
		check.OK(t, array.Conj(z.Transpose()).Into(z))
		check.OK(t, z.Reshape(-1).Slice(":-1").Into(z.Reshape(-1).Slice("1:")))
		expect(t, "shifted", z.Reshape(-1).Slice("1:"), tabulate(n*n-1, func(i int) complex128 {
			v := data[i%n*n+i/n]
			return cmplx.Conj(v * v / 1i)
		})...)

		data = turns[complex128](n)
		z = check.Upload(t, q, data)
		check.OK(t, array.CumProd(z.Slice("20:"), 0).Into(z.Slice("20:")))
		expect(t, "a scan in place", z, append(data[:20:20], running(data[20:], product)...)...)
	})
}

func TestFolds(t *testing.T) {
	onDevices(t, func(t *testing.T, q *device.Queue) {
		for _, n := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 13, 64, 257} {
			data := wholeNumbers[complex128](2 * n)
			for i, v := range data {
				data[i] = complex(math.Copysign(1, real(v)), imag(v))
			}
			z := check.Upload(t, q, data, 2, n)
			first, second := running(slices.Concat([]complex128{1}, data[:n]), compose), running(slices.Concat([]complex128{1}, data[n:]), compose)
			of := func(what string) string { return fmt.Sprint(what, " of ", n) }
			expect(t, of("Scan"), array.Scan(z, 1, compose, -1), slices.Concat(first[1:], second[1:])...)
			expect(t, of("Scan with total"), array.Scan(z, 1, compose, 1, array.WithTotal), slices.Concat(first, second)...)
			expect(t, of("Scan down"), array.Scan(z.Transpose(), 1, compose, 0, array.Exclusive).Transpose(), slices.Concat(first[:n], second[:n])...)
			expect(t, of("Reduce"), array.Reduce(z, 1, compose, 1), first[n], second[n])

			sums := running(append([]complex128{0}, data...), func(z, w complex128) complex128 { return z + w })
			expect(t, of("CumSum"), array.CumSum(z.Reshape(2*n), 0, array.WithTotal), sums...)
			expect(t, of("Sum"), z.Sum(1), sums[n], sums[2*n]-sums[n])

			units := turns[complex64](n)
			w, products := check.Upload(t, q, units, n), running(append([]complex64{1}, units...), product)
			expect(t, of("CumProd"), array.CumProd(w, 0, array.Exclusive), products[:n]...)
			expect(t, of("Prod"), w.Prod(), products[n])
		}
		z := check.Upload(t, q, []complex64{1, 3i, 2 + 2i, 4}, 2, 2)
		expect(t, "KeepDims of Mean", z.Sub(z.Mean(1).KeepDims()), 0.5-1.5i, -0.5+1.5i, -1+1i, 1-1i)
		expect(t, "KeepDims of Prod", z.Add(z.Prod(1).KeepDims()), 1+3i, 6i, 10+10i, 12+8i)
		infinite := complex(math.Inf(1), 0)
		expect(t, "CumProd of an infinity", array.CumProd(check.Upload(t, q, []complex128{infinite}), 0), infinite)
	})
}

func TestSelections(t *testing.T) {
	onDevices(t, func(t *testing.T, q *device.Queue) {
		z := check.Upload(t, q, []complex64{1i, 0, 2, 3 + 3i, 0, -1i}, 2, 3)
		expect(t, "Take", array.Take(z.MulScalar(1i), check.Upload(t, q, []int32{-1, 0}), 1), 2i, -1, 1, -3+3i)
		kept, err := array.Mask(z, z.NotEqualScalar(0))
		check.OK(t, err)
		expect(t, "Mask", kept, 1i, 2, 3+3i, -1i)
		places, err := array.NonZero(z)
		check.OK(t, err)
		expect(t, "NonZero", places, 0, 0, 0, 2, 1, 0, 1, 2)
		host, err := device.Open("host")
		check.OK(t, err)
		moved, err := z.Transpose().CopyTo(host)
		check.OK(t, err)
		expect(t, "CopyTo", moved, 1i, 3+3i, 0, 0, 2, -1i)
		check.OK(t, host.Close())

		for _, n := range []int{0, 1, 500} {
			data, counts := wholeNumbers[complex128](n), map[complex128]int64{}
			for _, v := range data {
				counts[v]++
			}
			values, times, err := array.UniqueCounts(check.Upload(t, q, data, n))
			check.OK(t, err)
			slices.SortFunc(data, func(z, w complex128) int { return cmp.Or(cmp.Compare(real(z), real(w)), cmp.Compare(imag(z), imag(w))) })
			data = slices.Compact(data)
			expect(t, "UniqueCounts", values, data...)
			expect(t, "its counts", times, tabulate(len(data), func(i int) int64 { return counts[data[i]] })...)
		}
		values, err := array.Unique(check.Upload(t, q, []complex128{complex(math.NaN(), 5), 2, complex(0, math.NaN()), 1i}))
		check.OK(t, err)
		expect(t, "Unique with NaNs", array.Imag[float64](values), 1, 0, 5)
	})
}

func TestLongChain(t *testing.T) {
	onDevices(t, func(t *testing.T, q *device.Queue) {
		const n, steps = 10, 1000
		want, units := wholeNumbers[complex64](n), turns[complex64](n)
		w := check.Upload(t, q, units)
		z := check.Upload(t, q, want).Neg().Neg()
		for step := range steps {
			z = z.Mul(w).AddScalar(1i)
			for i := range want {
				want[i] = want[i]*units[i] + 1i
			}
			if step%7 == 0 {
				z = z.Div(w).Mul(w)
			}
		}
		before := stats(q).Launches
		expect(t, "the chain", z, want...)
		if launches := stats(q).Launches - before; launches > steps/8 {
			t.Errorf("%d steps took %d launches", steps, launches)
		}
	})
}

func TestErrors(t *testing.T) {
	q, err := device.Open("host")
	check.OK(t, err)
	defer q.Close()
	z := check.Upload(t, q, []complex64{1, 2, 3})
	wrongPart, _ := array.Parts[float64](z)
	for name, x := range map[string]interface{ Err() error }{
		"Less": z.Less(z), "GreaterEqual": z.GreaterEqual(z), "Mod": z.Mod(z), "FloorDiv": z.FloorDiv(z),
		"Min": z.Min(), "ArgMax": z.ArgMax(), "Parts": wrongPart,
	} {
		if check.Fails(t, x.Err(), name, "complex64"); !errors.Is(x.Err(), array.ErrType) {
			t.Errorf("%s: %v is not ErrType", name, x.Err())
		}
	}
	short := z.Slice("1:")
	for _, x := range []array.Expr[complex64]{z.Mul(short), z.Div(short), array.FromParts[complex64](array.Real[float32](z), array.Imag[float32](short))} {
		check.Fails(t, x.Err(), "do not broadcast")
	}
	var none *array.Array[complex64]
	re, _ := array.Parts[float32](none)
	for _, x := range []interface{ Err() error }{re, array.Angle[float64](none), array.Conj(none), array.Exp(none), z.Mul(none), array.CumProd(none, 0)} {
		check.Fails(t, x.Err(), "nil")
	}
	check.Fails(t, array.Scan(z.Slice(":1"), 1, func(z, _ complex64) complex64 { return z }, 0).Err(), "not registered")
}

func TestScratchOfFolds(t *testing.T) {
	q, err := device.Open("host")
	check.OK(t, err)
	defer q.Close()
	const n = 1<<17 - 1
	z := check.Upload(t, q, turns[complex128](n))
	for name, x := range map[string]array.Expr[complex128]{"Prod": z.Prod(), "CumProd": array.CumProd(z, 0, array.WithTotal), "CumSum": array.CumSum(z, 0)} {
		check.OK(t, q.Wait())
		q.ResetPeak()
		before := stats(q).InUse
		check.Download(t, x)
		if used, allowed := stats(q).Peak-before, int64(16*(2*n+x.Size())+4096); used > allowed {
			t.Errorf("%s took %d bytes, want at most %d", name, used, allowed)
		}
	}
}
