// Package raw finds a kernel, and what it takes, in CUDA C++ or in code from a vendor's compiler.
package raw

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// A Kernel is an entry of some code.
type Kernel struct {
	backend.Raw
	Params []Param // nil if Sizes is
	types  []string
}

// witness is an empty kernel whose mangled name carries the entry's name and type. That
// resolves a template's expression, and tells the types of a kernel that is extern "C".
const witness = "anywarp_entry"

// declareWitness follows the text, and so uses no name that the text may have made a macro.
const declareWitness = `

#line 1 "entry"
template <class anywarp_type, anywarp_type> __global__ void ` + witness + `() {}
`

var errorInText = lazy.Regexp(`kernel\.cu[(:][\d:)]+ (\w+ )?error`)

// Compile builds a source, and finds an entry in the result.
func Compile(compile func(backend.Source) ([]byte, error), s backend.Source, entry string) (*Kernel, error) {
	if !isMangled(entry) {
		s.Text += declareWitness
		s.Kernels = []string{entry, fmt.Sprintf("%s<decltype(&%s), &%[2]s>", witness, entry)}
	}
	code, err := compile(s)
	if err != nil {
		if log := err.Error(); strings.Contains(log, witness) && !errorInText().MatchString(log) {
			err = fmt.Errorf("%w\nthe entry must name one __global__ function; give a template its arguments, and an overload by its mangled symbol", err)
		}
		return nil, err
	}
	modules, err := gpubin.Loadable(code)
	if err != nil {
		return nil, fmt.Errorf("reading what the compiler made: %w", err)
	}
	return find(modules[0], entry)
}

// Choose finds an entry in the module that suits a device best.
func Choose(modules []gpubin.Module, device target.ID, entry string) (*Kernel, error) {
	fitting := slices.DeleteFunc(slices.Clone(modules), func(m gpubin.Module) bool { return !m.RunsOn(device) })
	if len(fitting) == 0 {
		return nil, misfit(modules, device)
	}
	best := slices.MaxFunc(fitting, func(a, b gpubin.Module) int { return slices.Compare(merits(a, device), merits(b, device)) })
	// The modules of a file come from one source, so a compressed one has the kernels of any other.
	// PTX also tells more of their parameters than a cubin does.
	readable := slices.DeleteFunc(slices.Clone(modules), func(m gpubin.Module) bool { return m.Compression != "" || m.Code == nil })
	if best.Compression == "" {
		k, err := find(best, entry)
		if err == nil && best.Kind == gpubin.Cubin {
			k.learn(readable)
		}
		return k, err
	}
	k := &Kernel{Raw: backend.Raw{Code: best.Code, Symbol: entry}}
	if len(readable) > 0 {
		other, err := find(readable[0], entry)
		if err != nil {
			return nil, err
		}
		k.Symbol = other.Symbol
	} else if strings.ContainsAny(entry, "<:") {
		return nil, errors.New("all of its code is compressed, so name the kernel by its symbol, or build it with nvcc --no-compress")
	}
	k.types = parse(k.Symbol).types
	return k, nil
}

// merits puts machine code first, then the newest and most specific target. Last
// comes a cubin that only some drivers take.
func merits(m gpubin.Module, device target.ID) []int {
	compiled, specific := 1, len(m.Suffix)
	if m.Kind == gpubin.PTX {
		compiled = 0
	} else if m.Kind == gpubin.Cubin && m.ObstacleOn(device) != gpubin.NoObstacle {
		compiled = -1
	}
	return []int{compiled, m.Target.SM(), specific, -m.GenericVersion}
}

func misfit(modules []gpubin.Module, device target.ID) error {
	var held []string
	for _, m := range modules {
		held = append(held, m.String())
	}
	build := "nvcc -fatbin -arch=" + device.Processor
	if device.SM() == 0 {
		build = "hipcc --genco --offload-arch=" + device.Processor
	}
	return fmt.Errorf("the binary holds %s, and this device is %s; build it with %s", cmp.Or(strings.Join(held, ", "), "no code"), device, build)
}

// learn takes the classes of a cubin's parameters from PTX that agrees with it on their sizes.
func (k *Kernel) learn(modules []gpubin.Module) {
	for _, m := range modules {
		if m.Kind != gpubin.PTX {
			continue
		}
		if other, err := find(m, k.Symbol); err == nil && slices.Equal(other.Sizes, k.Sizes) {
			k.Params = other.Params
			return
		}
	}
}

// SetSizes completes a kernel whose code only the driver could read.
func (k *Kernel) SetSizes(sizes []int) {
	params := make([]gpubin.Param, len(sizes))
	for i, size := range sizes {
		params[i].Size = size
	}
	k.setParams(params)
}

func (k *Kernel) setParams(params []gpubin.Param) {
	k.Params, k.Sizes = make([]Param, len(params)), make([]int, len(params))
	for i, p := range params {
		k.Params[i].Param, k.Sizes[i] = p, p.Size
		if len(k.types) == len(params) {
			k.Params[i].setType(k.types[i])
		}
	}
}

func find(m gpubin.Module, entry string) (*Kernel, error) {
	entries, err := m.Entries()
	if err != nil {
		return nil, err
	}
	var wanted function
	entries = slices.DeleteFunc(entries, func(e gpubin.Entry) bool {
		f, ok := witnessed(e.Symbol)
		if ok {
			wanted = f
		}
		return ok
	})
	e, err := named(entries, entry, wanted.whole)
	if err != nil {
		return nil, err
	}
	k := &Kernel{Raw: backend.Raw{Code: m.Code, Symbol: e.Symbol, Threads: e.Threads, SharedBytes: e.SharedBytes}, types: wanted.types}
	if k.types == nil {
		k.types = parse(e.Symbol).types
	}
	k.setParams(e.Params)
	return k, nil
}

// named finds an entry by its symbol, by its whole declaration, or else by its name in C++.
func named(entries []gpubin.Entry, name, whole string) (gpubin.Entry, error) {
	var matches []gpubin.Entry
	var names, symbols []string
	for _, e := range entries {
		f := parse(e.Symbol)
		if e.Symbol == name || f.whole == whole {
			return e, nil
		}
		if names = append(names, f.name); withoutSpaces(f.name) == withoutSpaces(name) {
			matches, symbols = append(matches, e), append(symbols, e.Symbol)
		}
	}
	const shown = 20
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return gpubin.Entry{}, fmt.Errorf("several kernels have that name; choose one by its symbol: %s", strings.Join(symbols, ", "))
	case len(names) > shown:
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return gpubin.Entry{}, fmt.Errorf("the code has no such kernel; it has %s", cmp.Or(strings.Join(names, "; "), "none"))
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
