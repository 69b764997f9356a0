package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
)

// mixture is the size of a model of experts.
type mixture struct {
	hidden, intermediate int
	experts, used        int // in a layer, and by a token
	layers               int // that decoding goes round, so that no cache can hold them
	tokens               int // in a prefill
}

// A modelFile is a GGUF of random weights, which the peers read too.
type modelFile struct {
	path    string
	experts []quant.Expert // a layer's expert e is number e+layer here, going round
	layers  int
}

func (w *workload) quantisedModel() (modelFile, error) {
	return w.model(quant.Q4K, quant.Q6K, w.mixture.layers)
}

func (w *workload) bfloat16Model() (modelFile, error) { return w.model(quant.BF16, quant.BF16, 1) }

// model makes up the weights, and writes them unless an earlier row has.
func (w *workload) model(gateAndUp, down quant.Format, layers int) (modelFile, error) {
	m, random := w.mixture, rand.New(rand.NewPCG(seedOf("experts"), 0))
	f := modelFile{
		path:    filepath.Join(w.files, gateAndUp.String()+".gguf"),
		experts: quanttest.RandomExperts(random, m.experts, m.hidden, m.intermediate, gateAndUp, gateAndUp, down),
		layers:  layers,
	}
	if _, err := os.Stat(f.path); err == nil {
		return f, nil
	}
	router := quanttest.Random(random, quant.F32, m.experts, m.hidden)
	all := make([]checkpointtest.Layer, layers)
	for i := range all {
		all[i] = checkpointtest.Layer{Experts: slices.Concat(f.experts[i:], f.experts[:i]), Router: router}
	}
	return f, checkpointtest.WriteGGUF(f.path, m.used, all...)
}

// A pass is the inputs of a timed run, by call and then by token. Calls take the layers in turn.
type pass struct {
	calls, tokens int
	x, weights    []float32
	ids           []int32
}

// decode is single tokens that between them use every expert of every layer once.
// Each takes one expert from each of as many equal ranges as it uses.
func (m mixture) decode() pass {
	span := m.experts / m.used
	p, random := m.newPass(m.layers*span, 1)
	for layer := range m.layers {
		for slot := range m.used {
			for round, e := range random.Perm(span) {
				p.ids[(round*m.layers+layer)*m.used+slot] = int32(slot*span + e)
			}
		}
	}
	return p
}

// prefill is one batch, whose tokens choose their experts at random.
func (m mixture) prefill() pass {
	p, random := m.newPass(1, m.tokens)
	for ids := range slices.Chunk(p.ids, m.used) {
		for slot, e := range random.Perm(m.experts)[:m.used] {
			ids[slot] = int32(e)
		}
	}
	return p
}

func (m mixture) newPass(calls, tokens int) (pass, *rand.Rand) {
	slots, random := calls*tokens*m.used, rand.New(rand.NewPCG(seedOf("routes"), 0))
	p := pass{calls, tokens, normals("tokens", calls*tokens*m.hidden), make([]float32, slots), make([]int32, slots)}
	for i := range p.weights {
		p.weights[i] = (0.5 + random.Float32()) / float32(m.used)
	}
	return p, random
}

// keeping returns the pass without the experts outside a range.
func (p pass) keeping(first, end int) pass {
	p.ids = slices.Clone(p.ids)
	for i, id := range p.ids {
		if int(id) < first || int(id) >= end {
			p.ids[i] = -1
		}
	}
	return p
}

// expertsTolerance is the relative error that a token's result may have.
const expertsTolerance = 0.03

// verify compares each token's result with float64's.
func (f modelFile) verify(p pass, got []float32) error {
	// The cores share out the experts, so that each is dequantised once.
	parts := make([][]float64, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() {
			ids := make([]int32, len(p.ids))
			for i, id := range p.ids {
				layer := i / (len(ids) / p.calls) % f.layers
				if ids[i] = (id + int32(layer)) % int32(len(f.experts)); int(ids[i])%len(parts) != part {
					ids[i] = -1
				}
			}
			parts[part] = quanttest.Reference(f.experts, p.x, ids, p.weights)
		})
	}
	group.Wait()
	want, hidden := parts[0], f.experts[0].Gate.Columns
	for _, part := range parts[1:] {
		for i, v := range part {
			want[i] += v
		}
	}
	return checkEach(len(want)/hidden, func(token int) error {
		if e := quanttest.RelativeError(got[token*hidden:][:hidden], want[token*hidden:][:hidden]); e > expertsTolerance {
			return fmt.Errorf("token %d has a relative error of %.3g", token, e)
		}
		return nil
	})
}
