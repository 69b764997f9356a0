package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/anywarp/anywarp/internal/quant"
)

// maxExperts is far above any model's count, and bounds what a header can make us allocate.
const maxExperts = 1 << 16

// Layers returns the numbers of the layers that have routed experts, in order.
func (f *File) Layers() []int { return routed(f.layers) }

// Experts returns a layer's experts: at least one, and all alike in shapes and formats.
func (f *File) Experts(index int) ([]quant.Expert, error) {
	l, err := f.layer(index)
	if err != nil {
		return nil, f.about(err)
	}
	experts, err := f.assemble(l)
	// Packed weights, such as GPTQ's, go by other names, so a companion also explains a missing tensor.
	if name, ok := l.companion(); ok && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, f.about(ignored(name))
	}
	return experts, f.about(err)
}

// Router returns the matrix that takes a token to a logit for each of a layer's experts.
func (f *File) Router(index int) (quant.Matrix, error) {
	experts, err := f.Experts(index)
	if err != nil {
		return quant.Matrix{}, err
	}
	router, err := f.router(f.layers[index], experts)
	return router, f.about(err)
}

func (f *File) router(l *layer, experts []quant.Expert) (quant.Matrix, error) {
	t, router, err := f.rows(l.prefix+l.router, 2)
	if err != nil {
		return quant.Matrix{}, err
	}
	for _, suffix := range []string{"bias", "scale"} {
		if name, ok := l.patterns[strings.TrimSuffix(l.router, "weight")+suffix]; ok {
			return quant.Matrix{}, ignored(name)
		}
	}
	if hidden := experts[0].Gate.Columns; router.Rows != len(experts) || router.Columns != hidden {
		return quant.Matrix{}, fmt.Errorf("the router %s does not fit %d experts of hidden size %d", t, len(experts), hidden)
	}
	return router, nil
}

func ignored(name string) error {
	return fmt.Errorf("the tensor %.200q would be ignored: biases, separate scales and packed weights are unsupported", name)
}

func (f *File) layer(index int) (*layer, error) {
	if f.tensors == nil {
		return nil, os.ErrClosed
	}
	l, ok := f.layers[index]
	if ok && l.naming != nil {
		return l, nil
	}
	others := "the model has no routed experts, under any of the names that are known"
	if layers := f.Layers(); len(layers) > 0 {
		others = "the layers with routed experts are " + spans(layers)
	}
	if ok {
		return nil, fmt.Errorf("layer %d is dense, with no tensor of experts; %s", index, others)
	}
	return nil, fmt.Errorf("layer %d is out of range, or its tensors are missing; %s", index, others)
}

// spans spells ascending numbers as "1, 3-47".
func spans(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		part := fmt.Sprint(numbers[0])
		if n > 1 {
			part += fmt.Sprint("-", numbers[n-1])
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ", ")
}

// A projection is one of the three matrices of every expert.
type projection struct {
	first    tensor
	matrices []quant.Matrix
}

func (f *File) assemble(l *layer) ([]quant.Expert, error) {
	read := f.readNumbered
	if l.stacked() {
		read = f.readStacked
	}
	gate, gateErr := read(l, l.gate)
	up, upErr := read(l, l.up)
	down, downErr := read(l, l.down)
	if err := cmp.Or(gateErr, upErr, downErr); err != nil {
		return nil, err
	}
	if l.gate == l.up {
		for i, both := range gate.matrices {
			gate.matrices[i], up.matrices[i] = both.Slice(0, both.Rows/2), both.Slice(both.Rows/2, both.Rows)
		}
	}

	g, u, d := gate.matrices[0], up.matrices[0], down.matrices[0]
	switch count := len(gate.matrices); {
	case len(up.matrices) != count || u.Rows != g.Rows || u.Columns != g.Columns:
		return nil, fmt.Errorf("the shapes of gate and up disagree: %s and %s", gate.first, up.first)
	case len(down.matrices) != count || d.Rows != g.Columns || d.Columns != g.Rows:
		return nil, fmt.Errorf("the shapes of gate and down disagree: %s and %s", gate.first, down.first)
	}
	experts := make([]quant.Expert, len(gate.matrices))
	for i := range experts {
		experts[i] = quant.Expert{Gate: gate.matrices[i], Up: up.matrices[i], Down: down.matrices[i]}
	}
	return experts, nil
}

func (f *File) readStacked(l *layer, pattern string) (projection, error) {
	t, all, err := f.rows(l.prefix+pattern, 3)
	if err != nil {
		return projection{}, err
	}
	count, rows := t.shape[0], t.shape[1]
	if count > maxExperts {
		return projection{}, fmt.Errorf("the tensor %s has more than %d experts", t, maxExperts)
	}
	p := projection{t, make([]quant.Matrix, count)}
	for i := range p.matrices {
		p.matrices[i] = all.Slice(i*rows, (i+1)*rows)
	}
	return p, nil
}

func (f *File) readNumbered(l *layer, pattern string) (p projection, err error) {
	count := max(l.numbered, 1)
	// Only the router can tell that the last experts are missing.
	if router := f.tensors[l.prefix+l.router]; len(router.shape) == 2 {
		count = max(count, router.shape[0])
	}
	for i := range count {
		t, m, err := f.rows(l.name(pattern, i), 2)
		if err != nil {
			return projection{}, err
		}
		if i == 0 {
			p.first = t
		} else if like := p.matrices[0]; m.Format != like.Format || m.Rows != like.Rows || m.Columns != like.Columns {
			return projection{}, fmt.Errorf("the experts disagree: %s is %s, and %s is %s", p.first, like.Format, t, m.Format)
		}
		p.matrices = append(p.matrices, m)
	}
	return p, nil
}
