package arrays

import (
	"errors"
	"fmt"
	"path"
	"runtime"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func errorChecks() []check.Check {
	return []check.Check{
		{Name: "errors/shapes", Run: checkBadShapes},
		{Name: "errors/indexes", Run: checkBadIndexes},
		{Name: "errors/types", Run: checkBadTypes},
		{Name: "errors/first", Run: checkFirstError},
		{Name: "errors/nil", Run: checkNil},
		{Name: "errors/another device", Run: checkAnotherDevice},
	}
}

// failsHere reports unless an error blames a call on the caller's line, and
// mentions all the words.
func failsHere(t check.T, err error, call string, words ...string) {
	t.Helper()
	_, file, line, _ := runtime.Caller(1)
	check.Fails(t, err, append(words, fmt.Sprintf("array: %s at %s:%d: ", call, path.Base(file), line))...)
}

func failsWith(t check.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("error %v, want %v", err, want)
	}
}

func errorOf[V any](_ V, err error) error { return err }

func checkBadShapes(t check.T, q *device.Queue) {
	x, y := counting[float32](128, 3).upload(t, q), counting[float32](4).upload(t, q)
	failsHere(t, x.Add(y).Err(), "Add", "shapes (128, 3) and (4) do not broadcast")
	failsHere(t, x.Greater(y).Err(), "Greater", "shapes (128, 3) and (4)")
	failsHere(t, array.Where(x.EqualScalar(0), x, y).Err(), "Where", "(128, 3)", "(4)")
	failsHere(t, x.Into(y), "Into", "(128, 3)", "(4)")
	failsHere(t, x.Broadcast(128, 6).Err(), "Broadcast", "(128, 3)", "(128, 6)")
	failsHere(t, y.Broadcast(-1, 4).Err(), "Broadcast", "negative")
	failsHere(t, x.Reshape(5, -1).Err(), "Reshape", "384", "(5, -1)")
	failsHere(t, y.Write(make([]float32, 3)), "Write", "4", "3")
	failsHere(t, errorOf(y.Item()), "Item", "4 elements")
	failsHere(t, errorOf(array.From(q, []int8{1, 2, 3}, 2, 2)), "From", "(2, 2)", "3")
	failsHere(t, errorOf(array.Zeros[int8](q, 2, -3)), "Zeros", "negative")
	failsHere(t, errorOf(array.Zeros[int8](q, 1<<32, 1<<32)), "Zeros", "too many")
	failsHere(t, errorOf(array.Full(q, 1, make([]int, 33)...)), "Full", "33 axes")
	failsHere(t, y.Slice(":1").Broadcast(1<<40, 1).Add(y.Slice(":1").Broadcast(1<<40)).Err(), "Add", "too many")
}

func checkBadIndexes(t check.T, q *device.Queue) {
	x := counting[float32](2, 3).upload(t, q)
	failsHere(t, x.Slice("2").Err(), "Slice", "[2]", "(2, 3)", "out of range")
	failsHere(t, x.Neg().Slice(":, ?", -4).Err(), "Slice", "-4", "out of range")
	failsHere(t, x.Slice("0, 0, 0").Err(), "Slice", "too many")
	failsHere(t, x.Slice("i:j").Err(), "Slice", `"i"`)
	failsHere(t, x.Transpose(0, 0).Err(), "Transpose", "twice")
	failsHere(t, x.Sum(2).Err(), "Sum", "axis 2", "(2, 3)")
	failsHere(t, x.Max(1, -1).Err(), "Max", "twice")
}

func checkBadTypes(t check.T, q *device.Queue) {
	flags, counts := check.Upload(t, q, []bool{true}), check.Upload(t, q, []int32{1})
	failsHere(t, flags.Sub(flags).Err(), "Sub", "bool")
	failsHere(t, flags.Neg().Err(), "Neg", "bool")
	failsHere(t, flags.Sum().Err(), "Sum", "Cast")
	failsHere(t, counts.Mean().Err(), "Mean", "Cast")
}

func checkFirstError(t check.T, q *device.Queue) {
	x := counting[float32](2, 3).upload(t, q)
	bad := x.Slice("5")
	chain := array.Cast[int32](array.Map(softplus, x.Add(bad.Transpose())).Reshape(7).Sum(9).KeepDims().On(q))
	result, err := chain.Eval()
	defer result.Free()
	for _, err := range []error{chain.Err(), err, result.Err(), errorOf(result.AddScalar(1).ToSlice()), x.Into(bad), bad.Write(nil)} {
		failsWith(t, err, bad.Err())
	}
	if chain.Shape() != nil || chain.Size() != 0 || result.IsContiguous() {
		t.Errorf("a failed expression has shape %v and size %d", chain.Shape(), chain.Size())
	}
}

func checkNil(t check.T, q *device.Queue) {
	x := counting[float32](3).upload(t, q)
	var missing *array.Array[float32]
	var zero array.Array[float32]
	var none array.Expr[float32]
	for _, y := range []array.Operand[float32]{nil, missing, &zero, none} {
		failsHere(t, x.Add(y).Err(), "Add", "nil")
		failsHere(t, x.Greater(y).Err(), "Greater", "nil")
		failsHere(t, array.Cast[float32](y).Err(), "Cast", "nil")
		failsHere(t, array.Map(softplus, y).Err(), "Map", "nil")
	}
	for _, a := range []*array.Array[float32]{missing, &zero} {
		failsHere(t, x.Into(a), "Into", "nil")
		failsHere(t, a.Add(x).Err(), "Add", "nil")
		failsHere(t, errorOf(a.ToSlice()), "ToSlice", "nil")
		failsHere(t, a.Reshape(1).Err(), "Reshape", "nil")
		failsHere(t, a.Write(nil), "Write", "nil")
		a.Free()
	}
	failsHere(t, errorOf(none.Sum().Slice("0").ToSlice()), "Sum", "nil")
	failsHere(t, errorOf(zero.Item()), "Item", "nil")
	failsHere(t, x.Upload(nil), "Upload", "nil")
	failsHere(t, x.Download(nil), "Download", "nil")
	failsHere(t, x.On(nil).Err(), "On", "queue")
	failsHere(t, errorOf(x.CopyTo(nil)), "CopyTo", "queue")
	failsHere(t, errorOf(array.Zeros[int8](new(device.Queue), 1)), "Zeros", "queue")
	failsHere(t, errorOf(array.Scalar(1).Item()), "Item", "On")
}

func checkAnotherDevice(t check.T, q *device.Queue) {
	onAnotherDevice(t, q, func(other *device.Queue) {
		for _, n := range []int{3, 0} {
			x, y := counting[int32](n).upload(t, q), counting[int32](n).upload(t, other)
			failsHere(t, errorOf(x.Add(y).Eval()), "Eval", "CopyTo", other.Device().Filter)
			failsHere(t, errorOf(x.Add(y.Sum()).Eval()), "Eval", "CopyTo")
			failsHere(t, errorOf(y.On(q).ToSlice()), "ToSlice", "CopyTo")
			failsHere(t, x.Into(y), "Into", "CopyTo")
		}
	})
}
