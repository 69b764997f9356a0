//go:build thorough

package fsa_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/toolchain"
)

//go:embed testdata/ctc.py
var ctcScript string

type ctcProblem struct {
	name        string
	large       bool
	Shape       []int
	Logits      []float64 // each is a float32
	Lengths     []int
	Transcripts [][]int32
}

type ctcAnswer struct {
	Losses   []*float64 // nil for +Inf
	Gradient []float64  // by the logits
}

// newCTCProblem has an item for each pair of a number of frames and a number of tokens.
func newCTCProblem(name string, classes int, spread float64, sizes ...[2]int) ctcProblem {
	r, p := rand.New(rand.NewPCG(uint64(classes), 1)), ctcProblem{name: name}
	for _, size := range sizes {
		tokens := make([]int32, size[1])
		for i := range tokens {
			tokens[i] = 1 + r.Int32N(int32(classes-1))
		}
		p.Lengths, p.Transcripts = append(p.Lengths, size[0]), append(p.Transcripts, tokens)
	}
	frames := slices.Max(p.Lengths)
	p.Shape, p.large = []int{len(sizes), frames, classes}, frames > 100
	for range len(sizes) * frames * classes {
		p.Logits = append(p.Logits, float64(float32(spread*r.NormFloat64())))
	}
	return p
}

func askPyTorch(t *testing.T, problems []ctcProblem) (answers []ctcAnswer) {
	t.Helper()
	python := toolchain.Python(t, "torch")
	input, err := json.Marshal(problems)
	check.OK(t, err)
	cmd := exec.Command(python, "-c", ctcScript)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	check.OK(t, err)
	check.OK(t, json.Unmarshal(output, &answers))
	return answers
}

// The gradients are compared at the logits, since PyTorch's by the
// log-probabilities has a softmax folded in, and is right only behind one.
func TestCTCAgainstPyTorch(t *testing.T) {
	problems := []ctcProblem{
		newCTCProblem("unequal lengths", 12, 1, [][2]int{{40, 10}, {25, 1}, {1, 1}, {33, 16}, {7, 0}}...),
		newCTCProblem("repeated tokens", 2, 1, [][2]int{{11, 6}, {10, 6}, {30, 6}}...),
		newCTCProblem("too few frames", 6, 1, [][2]int{{3, 4}, {12, 4}, {1, 2}}...),
		newCTCProblem("confident and wrong", 30, 12, [][2]int{{50, 12}, {45, 20}}...),
		newCTCProblem("speech", 500, 3, [][2]int{{500, 100}, {431, 70}, {120, 119}, {380, 5}}...),
		newCTCProblem("characters", 29, 2, [][2]int{{2500, 1100}, {1500, 300}}...),
	}
	answers := askPyTorch(t, problems)
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		for i, p := range problems {
			if !p.large || hasTimeForLarge(q) {
				t.Run(p.name, func(t *testing.T) { p.compare(t, q, answers[i]) })
			}
		}
	})
}

func (p ctcProblem) compare(t *testing.T, q *device.Queue, want ctcAnswer) {
	logits := make([]float32, len(p.Logits))
	for i, logit := range p.Logits {
		logits[i] = float32(logit)
	}
	logProbs := array.LogSoftmax(check.Upload(t, q, logits, p.Shape...), 2)
	loss, gradient, err := fsa.CTCLoss(logProbs, p.Lengths, p.Transcripts)
	check.OK(t, err)
	for i, got := range check.Download(t, loss) {
		switch want := want.Losses[i]; {
		case want == nil && !math.IsInf(float64(got), 1):
			t.Errorf("item %d has the loss %v, want +Inf", i, got)
		case want != nil && !within(float64(got), *want, 1e-6):
			t.Errorf("item %d has the loss %v, want %v", i, got, *want)
		}
	}
	atLogits := gradient.Sub(array.Exp(logProbs).Mul(gradient.Sum(2).KeepDims()))
	for i, got := range check.Download(t, atLogits) {
		if !within(float64(got), want.Gradient[i], 2e-5) {
			t.Fatalf("element %d of the gradient is %v, want %v", i, got, want.Gradient[i])
		}
	}
}

// within allows an error that is absolute up to 1, and relative beyond. Infinities must be exact.
func within(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want)/max(1, math.Abs(want)) <= tolerance
}
