package language

import (
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/mathcheck"
	"github.com/anywarp/anywarp/simt"
)

// mathSamples is how many random arguments follow each function's special cases.
const mathSamples = 300

func applyUnary[F float](t simt.Thread, f func(F) F, x []F) {
	for i := range t.Each(len(x)) {
		x[i] = f(x[i])
	}
}

func applyBinary[F float](t simt.Thread, f func(F, F) F, x, y []F) {
	for i := range t.Each(len(x)) {
		x[i] = f(x[i], y[i])
	}
}

func mathChecks() []check.Check {
	return append(withinBounds("simt.", mathcheck.Float32()), withinBounds("math.", mathcheck.Float64())...)
}

func withinBounds[F mathcheck.Float](prefix string, funcs []mathcheck.Func[F]) (checks []check.Check) {
	for _, f := range funcs {
		checks = append(checks, check.Check{Name: prefix + f.Name, Run: func(t check.T, q *device.Queue) {
			x, y := f.Args(mathSamples)
			results := check.Upload(t, q, x)
			if f.Unary != nil {
				launch(t, q, applyUnary[F], len(x), f.Unary, results)
			} else {
				launch(t, q, applyBinary[F], len(x), f.Binary, results, check.Upload(t, q, y))
			}
			check.OK(t, f.Check(x, y, check.Download(t, results)))
		}})
	}
	return checks
}
