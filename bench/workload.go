package main

import (
	"hash/crc32"
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// A workload is a queue, and the inputs that the rows on it share.
type workload struct {
	size
	method method
	files  string // the folder for those that are files
	queue  *device.Queue
	inputs map[inputKey]input
}

type inputKey struct {
	name string
	n    int
}

// An input is the same values on the host and on the device. Rows only read it.
type input struct {
	values []float32
	array  *array.Array[float32]
}

func (in input) at(i int) float64 { return float64(in.values[i]) }
func (in input) bytes() int       { return 4 * len(in.values) }

func newWorkload(q *device.Queue, s size, m method, files string) *workload {
	return &workload{size: s, method: m, files: files, queue: q, inputs: map[inputKey]input{}}
}

// vector is normal at the workload's full size.
func (w *workload) vector(name string) input { return w.normal(name, w.elements()) }

// normal returns the input of that name and length, made on first use.
func (w *workload) normal(name string, n int) input {
	return w.input(inputKey{name, n}, func() []float32 { return normals(name, n) })
}

// coarse is a vector rounded to multiples of 2^-8. Below 2^16, eight standard
// deviations of a sum of 2^26, float32 adds those exactly in any order, so a
// check of running sums needs no tolerance in which a lost term could hide.
func (w *workload) coarse() input {
	return w.input(inputKey{"coarse", w.elements()}, func() []float32 {
		values := normals("coarse", w.elements())
		for i, v := range values {
			values[i] = float32(math.Round(float64(v)*256) / 256)
		}
		return values
	})
}

func (w *workload) input(key inputKey, values func() []float32) input {
	in, ok := w.inputs[key]
	if !ok {
		in.values = values()
		in.array, _ = array.From(w.queue, in.values) // the array carries the error
		w.inputs[key] = in
	}
	return in
}

// normals returns standard normal values that depend on nothing but the name,
// so that a failure can be repeated on any machine.
func normals(name string, n int) []float32 {
	values := make([]float32, n)
	inParallel(n, func(lo, hi int) struct{} {
		random := rand.New(rand.NewPCG(seedOf(name), uint64(lo)))
		for i := lo; i < hi; i++ {
			values[i] = float32(random.NormFloat64())
		}
		return struct{}{}
	})
	return values
}

func seedOf(name string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(name))) }
