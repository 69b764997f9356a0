package mathcheck

import (
	"math"
	"testing"
)

func TestCheckRejectsWrongResults(t *testing.T) {
	t.Run("float32", func(t *testing.T) { rejectsWrongResults(t, Float32()) })
	t.Run("float64", func(t *testing.T) { rejectsWrongResults(t, Float64()) })
}

func rejectsWrongResults[F Float](t *testing.T, funcs []Func[F]) {
	epsilon := F(math.Ldexp(1, 1-formatOf[F]().precision))
	for _, f := range funcs {
		x, y := []F{F(min(f.lo+0.7*(f.hi-f.lo), 3.3))}, []F{1.25}
		right := f.Eval(x, y)[0]
		if err := f.Check(x, y, []F{right}); err != nil {
			t.Error(err)
		}
		for _, wrong := range []F{right * (1 + 8*epsilon), -right, 0, F(math.Inf(1)), F(math.NaN())} {
			if f.Check(x, y, []F{wrong}) == nil {
				t.Errorf("%s(%v) is %v, but %v passed", f.Name, x[0], right, wrong)
			}
		}
	}
}

func TestULPsBetween(t *testing.T) {
	for _, c := range []struct{ got, want, ulps float64 }{
		{1 + 0x1p-23, 1, 1},
		{1, 1 - 0x1p-25, 0.5},
		{0, 0x1p-148, 2},
		{0x1p-149, 0, 1},
		{math.Inf(1), math.MaxFloat32, 1},
		{math.Inf(1), 1e100, 0},
		{math.Copysign(0, -1), 0, math.Inf(1)},
	} {
		if ulps := single.ulpsBetween(c.got, c.want, 0, 0); ulps != c.ulps {
			t.Errorf("%v is %v ULP from %v, want %v", c.got, ulps, c.want, c.ulps)
		}
	}
}
