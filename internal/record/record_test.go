//go:build thorough

package record_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ptx"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/record"
)

// compute has reductions that every device splits, that only large ones do, and that none does.
func compute(q *device.Queue) error {
	x, _ := array.Zeros[float32](q, 3, 8192)
	for _, e := range []array.Expr[float32]{x.Sum(), x.Max(1), x.Mean(0), array.Tanh(x.Slice(":, 1:40")), x.Reshape(-1, 64).Transpose().Neg()} {
		if _, err := e.Eval(); err != nil {
			return err
		}
	}
	return q.Wait()
}

// A gpu is a simulator of some size, which notes the texts that backends would emit.
type gpu struct {
	backend.Device
	units int
	texts map[string]bool
}

func (g gpu) Info() backend.Info {
	info := g.Device.Info()
	info.Units, info.Checker = g.units, false
	return info
}

func (g gpu) Load(p backend.Program) (backend.Kernel, error) {
	source, err := cfamily.HIP(p.IR)
	g.texts[source.Text] = true
	for _, sm := range []int{75, 86, 120} {
		if err == nil && p.IR.WarpSize == 32 {
			source.Text, err = ptx.Emit(p.IR, sm)
			g.texts[source.Text] = true
		}
	}
	if err != nil {
		return nil, err
	}
	return g.Device.Load(p)
}

func TestOneRecordingServesEveryDevice(t *testing.T) {
	simulators, err := sim.Devices()
	check.OK(t, err)
	needed := map[string]bool{}
	for _, d := range simulators[:2] {
		for _, units := range []int{1, 304} {
			q, err := engine.NewDevice(gpu{d, units, needed}, "gpu").NewQueue()
			check.OK(t, err)
			check.OK(t, compute((*device.Queue)(q)))
			check.OK(t, q.Close())
		}
	}
	for _, filter := range []string{"host", "sim64"} {
		q, err := device.Open(filter)
		check.OK(t, err)
		kernels, err := record.Capture(func() error { return compute(q) })
		check.OK(t, err)
		check.OK(t, q.Close())
		recorded := map[string]bool{}
		for _, k := range kernels {
			for _, source := range k.Sources {
				recorded[source.Text] = true
			}
		}
		if !maps.Equal(recorded, needed) {
			t.Errorf("%s recorded %d texts, which are not the %d that devices need", filter, len(recorded), len(needed))
		}
	}
}

func TestFailureToWriteIsAnError(t *testing.T) {
	if record.On() {
		q, err := device.Open("host")
		check.OK(t, err)
		check.OK(t, compute(q))
		return
	}
	path := filepath.Join(t.TempDir(), "no folder", "run.jsonl")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(child.Environ(), record.Variable+"="+path)
	output, err := child.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "cannot record kernel Fold") || !strings.Contains(string(output), path) {
		t.Errorf("got %v: %s", err, output)
	}
}
