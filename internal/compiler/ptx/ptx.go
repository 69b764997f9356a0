// Package ptx emits optimised IR as NVIDIA's PTX, which the driver compiles.
//
// Every parameter is a 64-bit word, after any tensor maps. Registers are untyped, and an integer
// narrower than 32 bits is kept extended to 32.
package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/dump"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// oldest is the first architecture whose threads are scheduled independently,
// which barriers that ignore finished threads rely on.
const oldest = 70

var notInName = lazy.Regexp(`\W`)

// EntryName returns the kernel's name in its module. The prefix keeps it apart
// from PTX's own words and from every other name that Emit makes.
func EntryName(k *ir.Kernel) string { return "go_" + notInName().ReplaceAllString(k.Name, "_") }

// Generation returns the oldest architecture for which Emit writes what it does for sm.
func Generation(sm int) int {
	return min(max(sm/10*10, oldest), 90)
}

// versions holds the oldest PTX that has each generation. Asking for no more than
// the code uses lets old drivers and future GPUs load it.
var versions = map[int]string{oldest: "6.3", 80: "7.0", 90: "7.8"}

// Waits reports whether a kernel emitted for sm starts by waiting for the one before
// it. A graph may then launch it early, which hides a sixth of a short kernel's time.
func Waits(sm int) bool { return sm >= 90 }

// Emit returns a module that holds one kernel, for compute capability sm/10.
func Emit(k *ir.Kernel, sm int) (string, error) {
	if sm < oldest {
		return "", fmt.Errorf("ptx: sm_%d is too old; the oldest supported is sm_%d", sm, oldest)
	}
	if k.Needs&^(target.ID{Processor: fmt.Sprint("sm_", sm)}).MatrixUnits() != 0 {
		return "", fmt.Errorf("ptx: sm_%d lacks the matrix units that kernel %s needs", sm, k.Name)
	}
	m := &module{kernel: k, sm: Generation(sm), tables: map[*ir.Data]string{}, funcs: map[*ir.Func]string{}}
	version, processor := versions[m.sm], fmt.Sprint("sm_", m.sm)
	if k.Needs&ir.GroupHalves != 0 {
		version, processor = "8.0", "sm_90a"
	}
	fmt.Fprintf(&m.Builder, ".version %s\n.target %s\n.address_size 64\n\n", version, processor)
	if DynamicShared(k) > 0 {
		fmt.Fprintf(&m.Builder, ".extern .shared .align %d .b8 dynamic[];\n\n", squareAlign)
	}
	for i, f := range ir.Outlined(&k.Func) {
		m.funcs[f] = fmt.Sprintf("func%d_%s", i, notInName().ReplaceAllString(f.Name, "_"))
		head := fmt.Sprintf(".func (.param .align 8 .b8 results[%d]) %s(%s)",
			8*max(len(f.Results), 1), m.funcs[f], declareParams(len(f.Body.Params)))
		m.function(head, f, false, false)
	}
	faults := len(k.Sites) > 0
	params := len(k.Body.Params)
	if faults {
		params++
	}
	head := fmt.Sprintf(".visible .entry %s(%s)\n.maxntid %d, %d, %d", EntryName(k), declareTensors(k)+declareParams(params), k.Block[0], k.Block[1], k.Block[2])
	if k.Resident > 0 {
		head += fmt.Sprint("\n.minnctapersm ", k.Resident)
	}
	m.function(head, &k.Func, faults, Waits(sm))
	return m.String(), dump.Write(k.Name, "ptx", m.String)
}

func declareParams(n int) string {
	params := make([]string, n)
	for i := range params {
		params[i] = fmt.Sprintf(".param .b64 param%d", i)
	}
	return strings.Join(params, ", ")
}

type module struct {
	strings.Builder
	kernel *ir.Kernel
	sm     int
	carved int // bytes of dynamic shared memory so far
	tables map[*ir.Data]string
	funcs  map[*ir.Func]string
}

// table declares a table at its first use. It lies in global memory, because
// constant memory serves a warp's different indexes one at a time.
func (m *module) table(data *ir.Data) string {
	if m.tables[data] == "" {
		m.tables[data] = fmt.Sprintf("table%d", len(m.tables))
		bytes := slices.Concat(data.Bytes, []byte{0}) // PTX has no empty arrays
		list := strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", bytes), "[]"), " ", ",")
		fmt.Fprintf(&m.Builder, ".global .align %d .b8 %s[%d] = {%s};\n\n", ir.AllocationAlign, m.tables[data], len(bytes), list)
	}
	return m.tables[data]
}

func (m *module) function(head string, f *ir.Func, faults, waits bool) {
	e := &emitter{module: m, registers: map[*ir.Value]string{}, labels: map[*ir.Instr]int{}, counts: map[string]int{}}
	for i, param := range f.Body.Params {
		e.load("ld.param", param, fmt.Sprintf("param%d", i))
	}
	if waits {
		e.emit("griddepcontrol.wait")
	}
	e.region(f.Body)
	if faults {
		e.reportFault(len(f.Body.Params))
	}
	fmt.Fprintf(&m.Builder, "%s\n{\n\t.reg .pred %%p<%d>;\n\t.reg .b16 %%h;\n\t.reg .b32 %%r<%d>, %%site;\n\t.reg .b64 %%d<%d>, %%x, %%y;\n%s%s}\n\n",
		head, e.counts["p"]+1, e.counts["r"]+1, e.counts["d"]+1, &e.variables, &e.code)
}

// An emitter writes one function.
type emitter struct {
	*module
	variables, code strings.Builder
	registers       map[*ir.Value]string
	labels          map[*ir.Instr]int
	counts          map[string]int // of registers, by their prefix
}

func (e *emitter) emit(op string, operands ...string) {
	fmt.Fprintf(&e.code, "\t%s %s;\n", op, strings.Join(operands, ", "))
}

// label names a place in an instruction's code.
func (e *emitter) label(in *ir.Instr, place string) string {
	if _, ok := e.labels[in]; !ok {
		e.labels[in] = len(e.labels)
	}
	return fmt.Sprintf("%s%d", place, e.labels[in])
}

func (e *emitter) mark(label string) { e.code.WriteString(label + ":\n") }

func (e *emitter) temp(t ir.Type) string {
	prefix := map[string]string{".pred": "p", ".b32": "r", ".b64": "d"}[untyped(t)]
	e.counts[prefix]++
	return fmt.Sprintf("%%%s%d", prefix, e.counts[prefix])
}

// reg returns the register that holds a value. Constants get one too, since
// PTX takes immediates only in some places, and the driver folds them back.
func (e *emitter) reg(v *ir.Value) string {
	if v.IsConst {
		bits, register := v.Bits, e.temp(v.Type)
		if v.Type.Size() < 8 {
			bits = uint64(uint32(bits))
		}
		e.emit("mov"+untyped(v.Type), register, fmt.Sprintf("%#x", bits))
		return register
	}
	if e.registers[v] == "" {
		e.registers[v] = e.temp(v.Type)
	}
	return e.registers[v]
}

func (e *emitter) regs(values []*ir.Value) []string {
	registers := make([]string, len(values))
	for i, v := range values {
		registers[i] = e.reg(v)
	}
	return registers
}

// untyped returns the suffix of the register that holds a t.
func untyped(t ir.Type) string {
	switch {
	case t == ir.Bool:
		return ".pred"
	case t.Size() == 8:
		return ".b64"
	}
	return ".b32"
}

// exact returns the suffix of a t in memory.
func exact(t ir.Type) string {
	switch {
	case t.IsFloat():
		return fmt.Sprintf(".f%d", t.Width())
	case t.IsSigned():
		return fmt.Sprintf(".s%d", t.Width())
	}
	return fmt.Sprintf(".u%d", t.Width())
}

// typed returns the suffix of arithmetic on a t.
func typed(t ir.Type) string {
	switch {
	case t.Size() >= 4:
		return exact(t)
	case t.IsSigned():
		return ".s32"
	}
	return ".u32"
}
