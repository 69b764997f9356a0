//go:build thorough

package moe_test

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/ggmlpeer"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/moe"
)

//go:embed testdata/run_ggml.py
var runGGML string

// A trial is a batch for the one layer in a file, and how well ggml did on it.
type trial struct {
	Name, Path string
	Small      bool // enough for a simulator
	Tokens     int
	X, Weights []float32
	IDs        []int32
	Want       []float64 `json:"-"`
	Theirs     float64   // the lesser of its relative errors
}

const trialExperts, trialK = 6, 3

// rounding is the relative error below which only the order of float32 additions
// tells two results apart. It matters for F32 weights alone.
const rounding = 3e-6

// TestNoWorseThanGGML needs ANYWARP_GGML, the folder of libggml-base and libggml-cpu, and a Python with NumPy.
func TestNoWorseThanGGML(t *testing.T) {
	// A process has one CPU variant, so each is a child. It reads the trials from its input, and its devices from this.
	const childVariable = "ANYWARP_TEST_GGML_CHILD"
	if filters := os.Getenv(childVariable); filters != "" {
		var trials []trial
		if err := gob.NewDecoder(os.Stdin).Decode(&trials); err != nil {
			t.Fatal(err)
		}
		for filter := range strings.FieldsSeq(filters) {
			t.Run(filter, func(t *testing.T) { tryOn(t, filter, trials) })
		}
		return
	}

	libraries := os.Getenv("ANYWARP_GGML")
	if libraries == "" {
		t.Skip("ANYWARP_GGML does not name a folder of ggml's libraries")
	}
	trials := makeTrials(t)
	askGGML(t, libraries, trials)
	var input bytes.Buffer
	self, err := os.Executable()
	if err := cmp.Or(err, gob.NewEncoder(&input).Encode(trials)); err != nil {
		t.Fatal(err)
	}
	arguments := []string{"-test.run=^" + t.Name() + "$", fmt.Sprint("-test.v=", testing.Verbose())}
	for i, variant := range simd.Supported() {
		filters := "host cuda hip"
		if i == len(simd.Supported())-1 { // as it is slow
			filters += " sim32"
		}
		t.Run(variant.Name, func(t *testing.T) {
			child := exec.Command(self, arguments...)
			child.Env = append(os.Environ(), childVariable+"="+filters, "ANYWARP_CPU="+variant.Name)
			child.Stdin = bytes.NewReader(input.Bytes())
			output, err := child.CombinedOutput()
			if t.Logf("\n%s", output); err != nil {
				t.Error(err)
			}
		})
	}
}

func makeTrials(t *testing.T) (trials []trial) {
	t.Helper()
	r, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	formats := [][2]quant.Format{{quant.Q4K, quant.Q6K}}
	for _, f := range quant.Formats {
		formats = append(formats, [2]quant.Format{f, f})
	}
	for _, f := range formats {
		for _, size := range []struct {
			hidden, intermediate int
			batches              []int
			small                bool
		}{{2048, 768, []int{1, 3, 48}, false}, {256, 256, []int{1, 12}, true}} {
			name := fmt.Sprintf("%v-%v-%d", f[0], f[1], size.hidden)
			path := filepath.Join(dir, name+".gguf")
			experts := quanttest.RandomExperts(r, trialExperts, size.hidden, size.intermediate, f[0], f[0], f[1])
			router := quanttest.Random(r, quant.F32, trialExperts, size.hidden)
			if err := checkpointtest.WriteGGUF(path, trialK, checkpointtest.Layer{Experts: experts, Router: router}); err != nil {
				t.Fatal(err)
			}
			for _, tokens := range size.batches {
				c := trial{Name: fmt.Sprint(name, ", ", tokens, " tokens"), Path: path, Small: size.small, Tokens: tokens}
				c.fill(r, size.hidden)
				c.Want = quanttest.Reference(experts, c.X, c.IDs, c.Weights)
				trials = append(trials, c)
			}
		}
	}
	return trials
}

// fill gives every other token a few large elements, as real activations have.
func (c *trial) fill(r *rand.Rand, hidden int) {
	for token := range c.Tokens {
		for i := range hidden {
			v := float32(r.NormFloat64())
			if token%2 == 1 && i%200 == 7 {
				v *= 8
			}
			c.X = append(c.X, v)
		}
		for _, id := range r.Perm(trialExperts)[:trialK] {
			c.IDs, c.Weights = append(c.IDs, int32(id)), append(c.Weights, 0.2+r.Float32())
		}
	}
}

func askGGML(t *testing.T, libraries string, trials []trial) {
	t.Helper()
	dir := t.TempDir()
	input, err := json.Marshal(trials)
	if err := cmp.Or(err, ggmlpeer.Install(dir)); err != nil {
		t.Fatal(err)
	}
	python := exec.Command(cmp.Or(os.Getenv("ANYWARP_PYTHON"), "python3"), "-c", runGGML, libraries)
	python.Env = append(os.Environ(), "PYTHONPATH="+dir+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"))
	var stderr bytes.Buffer
	python.Stdin, python.Stderr = bytes.NewReader(input), &stderr
	output, err := python.Output()
	var results [][2][]float32
	if err := cmp.Or(err, json.Unmarshal(output, &results)); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	for i := range trials {
		c := &trials[i]
		plain, repacked := quanttest.RelativeError(results[i][0], c.Want), quanttest.RelativeError(results[i][1], c.Want)
		if max(plain, repacked) > 0.05 {
			t.Fatalf("%s: ggml's errors are %.3g and %.3g, so it is not computing this layer", c.Name, plain, repacked)
		}
		c.Theirs = min(plain, repacked)
	}
}

func tryOn(t *testing.T, filter string, trials []trial) {
	t.Helper()
	q, err := device.Open(filter)
	if errors.Is(err, device.ErrNoDevice) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	placements := [][]int{nil, {0, 2, 5}, {0, 1, 2, 3, 4, 5}}
	if filter == "host" {
		placements = placements[:1]
	}
	for _, c := range trials {
		if filter == "sim32" && !c.Small {
			continue
		}
		var ours []float64
		for _, placed := range placements {
			got, err := c.run(q, placed)
			if err != nil {
				t.Fatalf("%s: %v", c.Name, err)
			}
			e := quanttest.RelativeError(got, c.Want)
			if ours = append(ours, e); e > min(0.03, max(c.Theirs, rounding)) {
				t.Errorf("%s, with %v placed: the relative error is %.3g, and ggml's %.3g", c.Name, placed, e, c.Theirs)
			}
		}
		if testing.Verbose() {
			t.Logf("%s: ours %.2g, ggml's %.2g", c.Name, ours, c.Theirs)
		}
	}
}

func (c trial) run(q *device.Queue, placed []int) (_ []float32, err error) {
	model, err := moe.Open(c.Path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, model.Close()) }()
	layer, err := model.Layer(q, 0)
	if err != nil {
		return nil, err
	}
	defer layer.Free()
	if err := layer.Place(placed...); err != nil {
		return nil, err
	}
	x, _ := array.From(q, c.X, c.Tokens, layer.Hidden()) // the arrays carry the errors
	ids, _ := array.From(q, c.IDs, c.Tokens, trialK)
	weights, _ := array.From(q, c.Weights, c.Tokens, trialK)
	y, _ := layer.Apply(x, ids, weights)
	return y.ToSlice()
}
