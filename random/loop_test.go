package random_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/random"
)

func open(t *testing.T) (*device.Queue, *random.Generator) {
	t.Helper()
	q, err := device.Open("host")
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, q.Close()) })
	return q, random.New(q, 2026)
}

func TestLoopCannotRepeatADraw(t *testing.T) {
	q, g := open(t)
	for _, fixed := range []*random.Generator{g, g.Stream(1), g.StreamOf(array.Scalar[uint64](1))} {
		_, err := q.Capture(func() error { random.Normal[float32](fixed, 4); return nil })
		check.Fails(t, err, "every replay would repeat", "StreamOf")
	}
}

func TestLoopDrawsAsAPlainOneDoes(t *testing.T) {
	q, g := open(t)
	fixed := random.Bits[uint32](g, 4)
	sum, step := check.Upload(t, q, make([]uint32, 4)), check.Upload(t, q, []uint64{0})
	loop, err := q.Capture(func() error {
		fresh := random.Bits[uint32](g.StreamOf(step).Stream(9), 4)
		return errors.Join(sum.Add(fixed).Add(fresh).Into(sum), step.AddScalar(1).Into(step))
	})
	check.OK(t, errors.Join(err, loop.Replay(2)))

	want := fixed.MulScalar(3)
	for i := range uint64(3) {
		want = want.Add(random.Bits[uint32](g.Stream(i).Stream(9), 4))
	}
	if got, want := check.Download(t, sum), check.Download(t, want); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
