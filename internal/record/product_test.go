//go:build thorough

package record_test

import (
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ptx"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/simt"
)

// A standIn chooses as a target's device would. It notes the texts that it is given, and runs none.
type standIn struct {
	backend.Device
	id    target.ID
	units int
	texts *[]string
}

func (s standIn) Info() backend.Info {
	info := s.Device.Info()
	info.Arch, info.Units, info.Checker = s.id.Processor, s.units, false
	info.MatrixUnits, info.MatrixOptIn = s.id.MatrixUnits(), s.id.MatrixOptIn()
	return info
}

func (s standIn) Load(p backend.Program) (backend.Kernel, error) {
	source, err := cfamily.HIP(p.IR)
	if s.id.Vendor() == target.NVIDIA {
		source.Text, err = ptx.Emit(p.IR, s.id.SM())
	}
	*s.texts = append(*s.texts, source.Text)
	return nil, err
}

func (s standIn) NewStream() (backend.Stream, error) {
	stream, err := s.Device.NewStream()
	return idleStream{stream}, err
}

type idleStream struct{ backend.Stream }

func (idleStream) Launch(*backend.Launch) (backend.Report, error) { return nil, nil }

// multiply has a fused product that large devices split and small ones do not, and one with a vector.
func multiply(q *device.Queue) (result []simt.BFloat16, err error) {
	a, _ := array.Zeros[simt.BFloat16](q, 128, 1024)
	if err = array.Scalar(simt.ToBFloat16(0.5)).Into(a); err == nil {
		_, err = linalg.MatMul(a, a.Slice("0")).Eval()
	}
	if err != nil {
		return nil, err
	}
	return linalg.MatMul(a, a.Transpose()).Neg().ToSlice()
}

func TestARecordingHoldsEachTargetsProducts(t *testing.T) {
	host, err := device.Open("host")
	check.OK(t, err)
	defer host.Close()
	kernels, err := record.Capture(func() error {
		result, err := multiply(host)
		if err == nil && slices.ContainsFunc(result, func(v simt.BFloat16) bool { return v.Float32() != -256 }) {
			t.Error("recording changed the result")
		}
		return err
	})
	check.OK(t, err)
	for _, processor := range []string{"sm_75", "sm_86", "sm_90", "sm_120", "gfx90a", "gfx942", "gfx1100", "gfx936"} {
		id := target.ID{Processor: processor}
		var recorded, needed []string
		for _, k := range slices.DeleteFunc(slices.Clone(kernels), func(k portable.Kernel) bool { return !k.Suits(id) }) {
			source, err := k.For(id)
			check.OK(t, err)
			recorded = append(recorded, source.Text)
		}
		for _, units := range []int{1, 132} {
			q, err := engine.NewDevice(standIn{sim.New(id.WarpSize(), 0), id, units, &needed}, "gpu").NewQueue()
			check.OK(t, err)
			_, err = multiply((*device.Queue)(q))
			check.OK(t, err)
			check.OK(t, q.Close())
		}
		if len(needed) == 0 || slices.ContainsFunc(needed, func(text string) bool { return !slices.Contains(recorded, text) }) {
			t.Errorf("%s needs %d kernels, and some are not among the %d recorded", id, len(needed), len(recorded))
		}
	}
}
