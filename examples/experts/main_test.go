package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/npy"
)

const count, used, hidden, tokens = 6, 2, 256, 5

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("EXPERTS_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func experts(dir, args string) (output string, err error) {
	cmd := exec.Command(Must(os.Executable()), strings.Fields(args)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "EXPERTS_TEST_MAIN=1", "ANYWARP_DEVICE=host")
	text, err := cmd.CombinedOutput()
	return string(text), err
}

// prepare fills a folder with inputs and a model, whose layer 0 is dense, and returns layer 1's answer.
func prepare(t *testing.T) (dir string, want []float64) {
	r, q := rand.New(rand.NewPCG(1, 2)), Queue(t, "host")
	layer := checkpointtest.Layer{
		Experts: quanttest.RandomExperts(r, count, hidden, 32, quant.Q4K, quant.Q6K, quant.Q80),
		Router:  quanttest.Random(r, quant.F32, count, hidden),
	}
	x, wide := make([]float32, tokens*hidden), make([]float64, tokens*hidden)
	for i := range x {
		x[i] = float32(r.NormFloat64())
		wide[i] = float64(x[i])
	}
	dir = t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	Check(t, checkpointtest.WriteGGUF(in("m.gguf"), used, checkpointtest.Layer{}, layer))
	Check(t, os.WriteFile(in("cut.gguf"), Must(os.ReadFile(in("m.gguf")))[:9999], 0o600))
	Check(t, npy.Save(in("x.npy"), Must(array.From(q, x, tokens, hidden))))
	Check(t, npy.Save(in("wide.npy"), Must(array.From(q, wide, tokens, hidden))))
	Check(t, npy.Save(in("row.npy"), Must(array.From(q, x[:hidden], hidden))))
	Check(t, npy.Save(in("none.npy"), Must(array.Zeros[float32](q, 0, hidden))))
	Check(t, npy.Save(in("turned.npy"), Must(array.From(q, x, hidden, tokens))))
	Check(t, npy.Save(in("cube.npy"), Must(array.From(q, x, 1, tokens, hidden))))
	Check(t, npy.Save(in("ids.npy"), Must(array.Zeros[int32](q, 1, hidden))))

	var ids []int32
	var weights []float32
	for logits := range slices.Chunk(quanttest.Product(layer.Router, wide), count) {
		order := []int32{0, 1, 2, 3, 4, 5}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(logits[b], logits[a]) })
		first := float32(1 / (1 + math.Exp(logits[order[1]]-logits[order[0]])))
		ids, weights = append(ids, order[:used]...), append(weights, first, 1-first)
	}
	return dir, quanttest.Reference(layer.Experts, x, ids, weights)
}

func TestAgainstTheReference(t *testing.T) {
	dir, want := prepare(t)
	for args, shape := range map[string][]int{
		"-in x.npy m.gguf":                                 {tokens, hidden},
		"m.gguf -in wide.npy -gpu-experts 6":               {tokens, hidden},
		"-in row.npy m.gguf":                               {hidden},
		"-in none.npy m.gguf":                              {0, hidden},
		"-device sim32 -gpu-experts 2 -in x.npy m.gguf":    {tokens, hidden},
		"-device sim64 -gpu-experts 6 -in row.npy m.gguf":  {hidden},
		"-device sim64 -gpu-experts 1 -in none.npy m.gguf": {0, hidden},
	} {
		if output, err := experts(dir, "-layer 1 -out y.npy "+args); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, output)
		}
		y := Must(npy.Load[float32](Queue(t, "host"), filepath.Join(dir, "y.npy")))
		if e := quanttest.RelativeError(Must(y.ToSlice()), want[:y.Size()]); e > 0.03 || !slices.Equal(y.Shape(), shape) {
			t.Errorf("%s: got shape %v, and an error of %g", args, y.Shape(), e)
		}
	}
}

func TestRefusalsLeaveTheOutputAlone(t *testing.T) {
	dir, _ := prepare(t)
	Check(t, os.WriteFile(filepath.Join(dir, "y.npy"), []byte("old"), 0o600))
	const good = "-layer 1 -in x.npy -out y.npy "
	for args, want := range map[string]string{
		good:                            "give one model",
		good + "m.gguf m.gguf":          "give one model",
		"-in x.npy -out y.npy m.gguf":   "give -layer",
		"-layer 1 -in x.npy m.gguf":     "give -out",
		good + "absent.gguf":            "absent.gguf",
		good + "cut.gguf":               "truncated",
		good + "m.gguf -layer 0":        "layer 0 is dense",
		good + "m.gguf -layer 2":        "layer 2 is out of range",
		good + "m.gguf -gpu-experts 7":  "-gpu-experts is 7, and must be from 0 to the layer's 6",
		good + "m.gguf -gpu-experts -1": "-gpu-experts is -1",
		good + "m.gguf -in turned.npy":  "turned.npy has shape [256 5]",
		good + "m.gguf -in cube.npy":    "cube.npy has shape [1 5 256]",
		good + "m.gguf -in ids.npy":     "ids.npy holds int32",
	} {
		if output, err := experts(dir, args); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: got %v and %q, want %q", args, err, output, want)
		}
	}
	if got := Must(os.ReadFile(filepath.Join(dir, "y.npy"))); string(got) != "old" {
		t.Errorf("the output now holds %q", got)
	}
}

func TestByUse(t *testing.T) {
	if got := byUse([]int32{3, 1, 3, 4, 1, 3}, 5); !slices.Equal(got, []int{3, 1, 4, 0, 2}) {
		t.Errorf("got %v", got)
	}
}
