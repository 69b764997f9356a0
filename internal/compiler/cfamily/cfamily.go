// Package cfamily emits optimised IR as HIP C++ or as OpenCL C, which a vendor's
// run-time compiler then builds.
//
// The text has Go's meaning by construction. Integers are held unsigned, so that
// they wrap, and are cast where their sign matters. Every type may alias every
// other. Whatever C's operators leave open is a small helper function, and the
// two dialects differ in little but the bodies of those.
package cfamily

import (
	"fmt"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/dump"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/lazy"
)

// A Source is a program that holds one kernel.
type Source struct {
	// Text holds no file path or line number, and is the same in every process,
	// so its hash identifies the kernel.
	Entry, Text string
	Block       [3]int // the shape to launch, which need not be the kernel's
	SharedBytes int
}

// A dialect is what one language spells in its own way.
type dialect struct {
	extension string
	preamble  string // the text's first lines
	long      string // C's name for a 64-bit integer
	suffix    string // of a u64 literal
	function  string // what precedes a function that is not the kernel

	// By address space, what precedes the type of a pointer and of a variable.
	pointers, variables [4]string

	vector  string // the format of one, given its type and its elements
	bitcast func(to ir.Type, x string) string
	// hiddenZero, if set, defines an unsigned zero that the compiler cannot see
	// through, from which the floats' +0 is then made.
	hiddenZero string
	// loopHint, if set, is a line that precedes every loop.
	loopHint string

	// entry returns the kernel's heading, and statements that define whichever
	// of its parameters, and of record, the heading does not.
	entry func(e *emitter, name string) (heading string, setup []string)
	// helper returns the body of the function that does an instruction, whose
	// arguments are x, y and z.
	helper func(m *module, in *ir.Instr) string
	// override is helper for the pure instructions whose C the compiler gets
	// wrong. It may be nil, and returns "" for the others.
	override func(m *module, in *ir.Instr) string
}

var notInName = lazy.Regexp(`\W`)

// identifier makes a user's text fit to end a C name. It is kept short because
// some runtimes name files after kernels, and loses the place that follows a func
// literal's name, which would change with every edit above it.
func identifier(text string) string {
	text, _, _ = strings.Cut(text, "@")
	return fmt.Sprintf("%.64s", notInName().ReplaceAllString(text, "_"))
}

// emit writes a kernel that has been through package converge.
func emit(k *ir.Kernel, d *dialect) (Source, error) {
	m := &module{
		dialect: d, declared: map[string]bool{}, overrides: map[string]string{},
		tables: map[*ir.Data]string{}, funcs: map[*ir.Func]string{},
	}
	for i, f := range ir.Outlined(&k.Func) {
		m.funcs[f] = fmt.Sprintf("func%d_%s", i, identifier(f.Name))
		m.outlined(f)
	}
	entry := "go_" + identifier(k.Name)
	m.kernel(k, entry)
	text := d.preamble + "\n" + m.types.String() + "\n" + m.helpers.String() + m.code.String()
	source := Source{Entry: entry, Text: text, Block: k.Block, SharedBytes: k.SharedBytes}
	return source, dump.Write(k.Name, d.extension, func() string { return text })
}

// A module gathers a program's text. Types, helpers and tables are declared at
// their first use.
type module struct {
	*dialect
	types, helpers, code strings.Builder
	declared             map[string]bool   // types and helpers, by name
	overrides            map[string]string // by the helper's name
	tables               map[*ir.Data]string
	funcs                map[*ir.Func]string
}

// isNew reports whether a name has yet to be declared, which the caller then does.
func (m *module) isNew(name string) bool {
	was := m.declared[name]
	m.declared[name] = true
	return !was
}

func (m *module) kernel(k *ir.Kernel, name string) {
	e := m.newEmitter(&k.Func)
	heading, setup := m.entry(e, name)
	if len(k.Sites) == 0 {
		e.region(k.Body, place{})
	} else {
		e.guarded(k.Body)
	}
	e.finish(heading, setup)
}

// outlined writes a function. Several results come back in a struct.
func (m *module) outlined(f *ir.Func) {
	e := m.newEmitter(f)
	result := "void"
	switch {
	case len(f.Results) == 1:
		result = m.held(f.Results[0])
	case len(f.Results) > 1:
		result = m.funcs[f] + "_results"
		var fields string
		for i, t := range f.Results {
			fields += fmt.Sprintf("%s r%d; ", m.held(t), i)
		}
		fmt.Fprintf(&m.code, "typedef struct { %s} %s;\n", fields, result)
	}
	params := each(f.Body.Params, e.declaration)
	e.region(f.Body, place{})
	e.finish(fmt.Sprintf("%s__attribute__((noinline)) %s %s(%s)", m.function, result, m.funcs[f], parameters(params)), nil)
}

func parameters(declarations []string) string {
	if len(declarations) == 0 {
		return "void"
	}
	return strings.Join(declarations, ", ")
}

// An emitter writes one function.
type emitter struct {
	*module
	f           *ir.Func
	allocations []string
	hidesZero   bool
	body        strings.Builder
	depth       int
	names       map[*ir.Value]string
	spaces      map[*ir.Value]ir.Space
	labels      map[place]string
}

func (m *module) newEmitter(f *ir.Func) *emitter {
	return &emitter{module: m, f: f, names: map[*ir.Value]string{}, spaces: pointerSpaces(f), labels: map[place]string{}}
}

func (e *emitter) line(format string, args ...any) {
	e.body.WriteString(strings.Repeat("\t", e.depth))
	fmt.Fprintf(&e.body, format+"\n", args...)
}

func (e *emitter) finish(heading string, setup []string) {
	e.code.WriteString(heading + " {\n")
	if e.hidesZero {
		setup = append(setup, e.hiddenZero)
	}
	for _, statement := range append(e.allocations, setup...) {
		e.code.WriteString("\t" + statement + "\n")
	}
	e.code.WriteString(e.body.String() + "}\n\n")
}

func each[T any](items []T, spell func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}
