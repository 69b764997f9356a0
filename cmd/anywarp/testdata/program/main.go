// Program uses kernels in the ways that anywarp build can see and, if it is
// given an argument, in some that it cannot.
package main

import (
	"embed"
	"flag"
	"log"
	"math"

	"example.com/program/library"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

var (
	//go:embed main.go
	sources embed.FS
	//go:embed prebuilt
	prebuilt embed.FS
)

func init() {
	kernel.Register(sources)
	kernel.RegisterBuild(prebuilt)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func lanes(t simt.Thread, x []float32) {
	x[t.Index()] = simt.ShuffleXor(t, float32(t.WarpSize()*t.BlockSize()), 1)
}

func neverLaunched(t simt.Thread, x []float32) { x[t.Index()] = 0 }

var _, _ = kernel.New(neverLaunched) // unseen: no launch of neverLaunched

type model struct{ lanes *kernel.Kernel }

func run(q *device.Queue, fn any, g kernel.Geometry, args ...any) {
	check(must(kernel.New(fn)).Launch(q, g, args...))
}

func main() {
	q := must(device.Open(""))
	x := must(array.Zeros[float32](q, 1<<16))
	m := &model{lanes: must(kernel.New(lanes))}

	for _, threads := range []int{64, 128} {
		check(m.lanes.Launch(q, kernel.Grid(1, threads), x))
	}
	check(m.lanes.Launch(q, kernel.Grid3(simt.Dim{X: 2, Y: 1, Z: 1}, simt.Dim{X: 16, Y: 4, Z: 1}), x))
	run(q, library.Fill[library.Level], kernel.Over(1), library.Level(1), x)
	run(q, library.Apply, kernel.Over(1), library.Double[float32], x)
	run(q, library.Apply, kernel.Over(1), func(v float32) float32 {
		return v - 1
	}, x)
	check(must(library.Increment[float32]()).Launch(q, kernel.Over(1), x))
	check(must(library.Swap()).Launch(q, kernel.Over(1), x))
	check(must(library.Swap()).Launch(q, kernel.Over(1), x.Slice("1:")))
	must(array.Map(math.Floor, must(array.Zeros[float64](q, 999))).Eval()) // unseen: array operations
	must(array.Map2(func(a, b float32) bool { return a < b }, x, must(array.Zeros[float32](q, 1<<16))).Eval())

	flag.IntVar(&threads, "threads", 32, "in a block")
	if flag.Parse(); flag.NArg() > 0 {
		must(array.Tanh(x).Sum().Eval())
		check(m.lanes.Launch(q, kernel.Grid(1, threads), x)) // unseen: not a constant
		byName := map[string]*kernel.Kernel{flag.Arg(0): m.lanes}
		check(byName[flag.Arg(0)].Launch(q, kernel.Grid(1, 8), x)) // unseen: which kernel
	}
	check(q.Close())
}

var threads int
