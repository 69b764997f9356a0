package checkpoint

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A naming is what a family of models calls a layer's tensors, after the layer's
// number. A # stands for an expert's number; without one, all the experts are
// stacked in one tensor. If gate and up are the same, each expert's gate rows come first.
type naming struct{ gate, up, down, router string }

var namings = []naming{
	{"ffn_gate_exps.weight", "ffn_up_exps.weight", "ffn_down_exps.weight", "ffn_gate_inp.weight"},
	{"ffn_gate_up_exps.weight", "ffn_gate_up_exps.weight", "ffn_down_exps.weight", "ffn_gate_inp.weight"},
	{"ffn_gate.#.weight", "ffn_up.#.weight", "ffn_down.#.weight", "ffn_gate_inp.weight"},
	{"mlp.experts.#.gate_proj.weight", "mlp.experts.#.up_proj.weight", "mlp.experts.#.down_proj.weight", "mlp.gate.weight"},
	{"mlp.experts.gate_up_proj", "mlp.experts.gate_up_proj", "mlp.experts.down_proj", "mlp.gate.weight"},
	{"block_sparse_moe.experts.#.w1.weight", "block_sparse_moe.experts.#.w3.weight", "block_sparse_moe.experts.#.w2.weight", "block_sparse_moe.gate.weight"},
}

func (n naming) stacked() bool { return !strings.Contains(n.gate, "#") }

// A layer is the tensors whose names start alike, up to a layer's number.
type layer struct {
	prefix   string            // such as "blk.3." or "model.layers.3."
	patterns map[string]string // the rest of each name, with # for a number; and a tensor that fits
	numbered int               // one more than the highest # among the experts
	*naming                    // nil if it is dense
}

// findLayers sorts tensors into layers. Of several stacks, such as a model's and
// that of its vision tower or its draft head, it takes the one with most layers of experts.
func findLayers(tensors map[string]tensor) map[int]*layer {
	stacks := map[string]map[int]*layer{}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		stack, index, rest, ok := cutNumber(name)
		if !ok {
			continue
		}
		if stacks[stack] == nil {
			stacks[stack] = map[int]*layer{}
		}
		if stacks[stack][index] == nil {
			stacks[stack][index] = &layer{prefix: strings.TrimSuffix(name, rest), patterns: map[string]string{}}
		}
		stacks[stack][index].add(rest)
	}

	var best map[int]*layer
	most := -1
	for _, stack := range slices.Sorted(maps.Keys(stacks)) {
		for _, l := range stacks[stack] {
			l.chooseNaming()
		}
		if n := len(routed(stacks[stack])); n > most {
			best, most = stacks[stack], n
		}
	}
	return best
}

// cutNumber cuts a name around the first number that stands between two dots.
func cutNumber(name string) (before string, n int, after string, ok bool) {
	at := 0
	for part := range strings.SplitAfterSeq(name, ".") {
		digits, dotted := strings.CutSuffix(part, ".")
		if n, err := strconv.ParseUint(digits, 10, 30); dotted && err == nil {
			return name[:at], int(n), name[at+len(part):], true
		}
		at += len(part)
	}
	return "", 0, "", false
}

func (l *layer) add(rest string) {
	pattern := rest
	if before, expert, after, ok := cutNumber(rest); ok {
		pattern = before + "#." + after
		if slices.ContainsFunc(namings, func(n naming) bool { return n.has(pattern) }) {
			l.numbered = max(l.numbered, expert+1)
		}
	}
	if l.patterns[pattern] == "" {
		l.patterns[pattern] = l.prefix + rest
	}
}

func (n naming) has(pattern string) bool {
	return pattern == n.gate || pattern == n.up || pattern == n.down
}

// chooseNaming settles for a partial match, so that an error can name what is missing.
func (l *layer) chooseNaming() {
	most := 0
	for i, n := range namings {
		matches := 0
		for _, pattern := range []string{n.gate, n.up, n.down, n.router} {
			if l.patterns[pattern] != "" {
				matches++
			}
		}
		if matches > most {
			l.naming, most = &namings[i], matches
		}
	}
}

// companion returns a tensor that qualifies the experts' weights, such as a bias or a scale.
func (l *layer) companion() (name string, ok bool) {
	for _, pattern := range slices.Sorted(maps.Keys(l.patterns)) {
		for _, weight := range []string{l.gate, l.up, l.down} {
			if pattern != weight && strings.HasPrefix(pattern, strings.TrimSuffix(weight, "weight")) {
				return l.patterns[pattern], true
			}
		}
	}
	return "", false
}

func (l *layer) name(pattern string, expert int) string {
	return l.prefix + strings.Replace(pattern, "#", strconv.Itoa(expert), 1)
}

// routed returns the numbers of the layers that have experts, in order.
func routed(layers map[int]*layer) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(layers)), func(i int) bool { return layers[i].naming == nil })
}
