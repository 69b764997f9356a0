package checkpoint

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
)

// Where the tensors of small's one layer are.
const normAt, gateAt, upAt, downAt, routerAt = 0, 1, 2, 3, 4

func randomLayer(count, hidden, intermediate int, gate, up, down quant.Format) checkpointtest.Layer {
	r := rand.New(rand.NewPCG(1, uint64(gate)))
	return checkpointtest.Layer{
		Experts: quanttest.RandomExperts(r, count, hidden, intermediate, gate, up, down),
		Router:  quanttest.Random(r, quant.F32, count, hidden),
	}
}

func smallLayer() checkpointtest.Layer {
	return randomLayer(2, 64, 32, quant.Q40, quant.Q40, quant.Q80)
}

func small() checkpointtest.GGUF { return checkpointtest.Model(2, smallLayer()) }

func save(t *testing.T, g checkpointtest.GGUF) string {
	path := filepath.Join(t.TempDir(), "m.gguf")
	Check(t, g.Save(path))
	return path
}

func open(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path)
	Check(t, err)
	t.Cleanup(func() { Check(t, f.Close()) })
	return f
}

func wantLayer(t *testing.T, f *File, index int, want checkpointtest.Layer) {
	t.Helper()
	if !reflect.DeepEqual(checkpointtest.Layer{Experts: Must(f.Experts(index)), Router: Must(f.Router(index))}, want) {
		t.Errorf("layer %d is not what was written", index)
	}
}

func wantMissing(t *testing.T, err error, parts ...string) {
	t.Helper()
	if WantError(t, err, parts...); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v does not match fs.ErrNotExist", err)
	}
}

func TestEveryFormatInEveryPlace(t *testing.T) {
	var layers []checkpointtest.Layer
	for i, format := range quant.Formats {
		after := slices.Concat(quant.Formats[i:], quant.Formats)
		layers = append(layers, randomLayer(1+i%3, 256, 256, format, after[1], after[2]))
	}
	f := open(t, save(t, checkpointtest.Model(1, layers...)))
	for i, want := range layers {
		wantLayer(t, f, i, want)
	}
}

func TestLayersWithoutExperts(t *testing.T) {
	var dense checkpointtest.Layer
	path := save(t, checkpointtest.Model(2, dense, smallLayer(), dense, smallLayer(), smallLayer()))
	f := open(t, path)
	for index, cause := range map[int]string{0: "layer 0 is dense", 5: "layer 5 is out of range", -1: "layer -1 is out of range"} {
		_, err := f.Experts(index)
		WantError(t, err, path, cause, "are 1, 3-4")
	}
	_, err := open(t, save(t, checkpointtest.Model(2, dense))).Router(0)
	WantError(t, err, "the model has no routed experts")
}

func TestBadTensors(t *testing.T) {
	type tensors = []checkpointtest.Tensor
	drop := func(from, to int) func(tensors) tensors {
		return func(ts tensors) tensors { return slices.Delete(ts, from, to+1) }
	}
	rename := func(i int, name string) func(tensors) tensors {
		return func(ts tensors) tensors { ts[i].Name = name; return ts }
	}
	retype := func(i int, id uint32) func(tensors) tensors {
		return func(ts tensors) tensors { ts[i].Type = id; return ts }
	}
	reshape := func(i int, dimensions ...int) func(tensors) tensors {
		return func(ts tensors) tensors { ts[i].Dimensions = dimensions; return ts }
	}
	for cause, spoil := range map[string]func(tensors) tensors{
		`"blk.0.ffn_up_exps.weight" is missing`:   drop(upAt, upAt),
		`"blk.0.ffn_down_exps.weight" is missing`: drop(downAt, downAt),
		`"blk.0.ffn_gate_exps.weight" is missing`: drop(gateAt, downAt),
		`"blk.0.ffn_gate_inp.weight" is missing`:  drop(routerAt, routerAt),

		`"IQ4_NL"; the supported quantisations are F32, F16, BF16, Q8_0, Q4_0, Q4_K, Q5_K, Q6_K`: retype(gateAt, 20),

		`"blk.0.ffn_down_exps.weight" has the unsupported type "MXFP4"`:    retype(downAt, 39),
		`"blk.0.ffn_up_exps.weight" has the unsupported type "number 999"`: retype(upAt, 999),
		`not whole Q4_K blocks of 256`:                                     retype(gateAt, 12),

		`"blk.0.ffn_up_exps.bias" would be ignored`:    rename(normAt, "blk.0.ffn_up_exps.bias"),
		`"blk.0.ffn_down_exps.scale" would be ignored`: rename(normAt, "blk.0.ffn_down_exps.scale"),
		`"blk.0.ffn_gate_inp.bias" would be ignored`:   rename(normAt, "blk.0.ffn_gate_inp.bias"),

		`and "blk.0.ffn_up_exps.weight" of shape (1, 32, 64)`:   reshape(upAt, 64, 32),
		`and "blk.0.ffn_up_exps.weight" of shape (2, 16, 64)`:   reshape(upAt, 64, 16, 2),
		`and "blk.0.ffn_down_exps.weight" of shape (2, 32, 64)`: reshape(downAt, 64, 32, 2),
		`and "blk.0.ffn_down_exps.weight" of shape (1, 64, 32)`: reshape(downAt, 32, 64, 1),
		`(0, 32, 64) should have 3 axes`:                        reshape(gateAt, 64, 32, 0),
		`(2, 1, 32, 64) should have 3 axes`:                     reshape(gateAt, 64, 32, 1, 2),
		`() should have 3 axes`:                                 reshape(gateAt),
		`(1, 64) does not fit 2 experts`:                        reshape(routerAt, 64),
		`(2, 32) does not fit 2 experts of hidden size 64`:      reshape(routerAt, 32, 2),
	} {
		g := checkpointtest.Model(2, smallLayer(), smallLayer())
		g.Tensors = spoil(g.Tensors)
		f := open(t, save(t, g))
		_, err := f.Router(0)
		WantError(t, err, cause)
		wantLayer(t, f, 1, smallLayer())
	}
}

func TestExpertsUsed(t *testing.T) {
	const key = "qwen3moe.expert_used_count"
	for cause, spoil := range map[string]func(map[string]any){
		key + `" is missing`:              func(m map[string]any) { delete(m, key) },
		key + `" is 0`:                    func(m map[string]any) { m[key] = uint32(0) },
		key + `" is -3`:                   func(m map[string]any) { m[key] = int32(-3) },
		key + `" is not a whole number`:   func(m map[string]any) { m[key] = float32(2) },
		"general.architecture is missing": func(m map[string]any) { delete(m, "general.architecture") },
	} {
		g := small()
		spoil(g.Metadata)
		f := open(t, save(t, g))
		_, err := f.ExpertsUsed()
		WantError(t, err, cause)
		wantLayer(t, f, 0, smallLayer())
	}
}

func TestEvictedWeightsStayReadable(t *testing.T) {
	want := randomLayer(2, 256, 256, quant.F32, quant.Q80, quant.Q6K)
	f := open(t, save(t, checkpointtest.Model(2, want)))
	wantLayer(t, f, 0, want)
	for _, e := range Must(f.Experts(0)) {
		for _, data := range [][]byte{e.Gate.Data, e.Up.Data[1:], e.Down.Data[:5], nil} {
			Evict(data)
		}
	}
	wantLayer(t, f, 0, want)
}

func TestClosed(t *testing.T) {
	f := open(t, save(t, small()))
	Check(t, f.Close())
	if _, err := f.Experts(0); !errors.Is(err, os.ErrClosed) || len(f.Layers()) > 0 {
		t.Errorf("got %v, and layers %v", err, f.Layers())
	}
}
