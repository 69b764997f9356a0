//go:build thorough

package cfamily_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/builder"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/toolchain"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/simt"
)

// These tests read machine code, for what no run without the hardware would
// show: caches, waits and speed.

var (
	instruction = regexp.MustCompile(`(?m)^\t(\w+)(.*?)//`)
	modifier    = regexp.MustCompile(`\b(glc|sc[01]|\w+cnt\(0\))`)
)

// Older disassemblers do not know gfx942, and crash on gfx1100.
var checkDisassembler = sync.OnceValue(func() error {
	output, err := exec.Command("llvm-objdump", "--version").Output()
	if err != nil {
		return err
	}
	var major int
	_, version, _ := strings.Cut(string(output), "LLVM version")
	if _, err := fmt.Sscanf(version, "%d", &major); err != nil || major < 17 {
		return fmt.Errorf("the llvm-objdump on PATH is version %d, and 17 is needed", major)
	}
	return nil
})

// disassemble returns a code object's instructions, one to a line, with no
// operands but their cache policies and the counters that they wait out.
func disassemble(t *testing.T, object []byte) string {
	t.Helper()
	toolchain.Missing(t, checkDisassembler())
	command := exec.Command("llvm-objdump", "--disassemble", "-")
	command.Stdin = bytes.NewReader(object)
	listing, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	var code strings.Builder
	for _, match := range instruction.FindAllStringSubmatch(string(listing), -1) {
		code.WriteString(strings.Join(append(match[1:2], modifier.FindAllString(match[2], -1)...), " ") + "\n")
	}
	if !strings.Contains(code.String(), "s_endpgm") {
		t.Fatalf("no kernel in:\n%s", listing)
	}
	return code.String()
}

// holdsInOrder reports unless each pattern matches an instruction after the one before.
func holdsInOrder(t *testing.T, code string, patterns ...string) {
	t.Helper()
	if !regexp.MustCompile(`(?m)^` + strings.Join(patterns, `(?s:.*)^`)).MatchString(code) {
		t.Errorf("want %q in that order, in:\n%s", patterns, code)
	}
}

func machineCode(t *testing.T, arch string, body func(b *ir.Builder, memory *ir.Value)) []byte {
	t.Helper()
	object, err := compileHIP(t, arch, func(warpSize int) *ir.Kernel { return build(t, "probe", warpSize, body) })
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func ownElement(b *ir.Builder, array *ir.Value, size int) *ir.Value {
	return b.Element(array, b.Convert(ir.I64, b.Pure(ir.ThreadIndex, ir.U32, 0)), size)
}

// publish writes, meets the block, waits to read a flag, and then fences and
// raises another. So at the fence, only other waves have writes in flight.
func publish(b *ir.Builder, memory *ir.Value) {
	own := ownElement(b, memory, 8)
	b.Store(own, ir.Const(ir.U32, 1))
	b.Append(&ir.Instr{Op: ir.Barrier})
	flag := b.Append(&ir.Instr{Op: ir.AtomicLoad, Args: []*ir.Value{b.Offset(own, 4)}}, ir.U32)[0]
	b.If(b.Op(ir.Eq, flag, ir.Const(ir.U32, 0)), nil, func(*ir.Instr) { b.Return() }, func(*ir.Instr) {
		b.Append(&ir.Instr{Op: ir.Fence})
		b.Append(&ir.Instr{Op: ir.AtomicOr, Args: []*ir.Value{own, flag}}, ir.U32)
		b.Return()
	})
}

// The sequences are those of the memory model in LLVM's guide to its AMDGPU backend.
func TestHIPOrdersMemory(t *testing.T) {
	const wait = `s_waitcnt vmcnt\(0\)`
	for arch, want := range map[string][]string{
		"gfx90a": {"global_store", "s_barrier", "global_load_dword glc", wait, "buffer_wbinvl1_vol", "global_atomic_or"},
		"gfx942": {"global_store", "s_barrier", "global_load_dword sc1", "buffer_wbl2 sc1", wait, "buffer_inv sc1", "global_atomic_or"},
		"gfx1100": {
			"global_store", "s_waitcnt_vscnt", "s_barrier", "buffer_gl0_inv",
			"global_load_b32 glc", wait, "buffer_gl1_inv", "global_atomic_or",
		},
	} {
		t.Run(arch, func(t *testing.T) { holdsInOrder(t, disassemble(t, machineCode(t, arch, publish)), want...) })
	}
}

func TestHIPKeepsFloatsExact(t *testing.T) {
	object := machineCode(t, "gfx90a", func(b *ir.Builder, memory *ir.Value) {
		own := ownElement(b, memory, 16)
		x, y := b.Load(ir.F32, own), b.Load(ir.F32, b.Offset(own, 4))
		b.Store(own, b.Op(ir.Add, b.Op(ir.Mul, b.Op(ir.Div, b.Op(ir.Sqrt, x), y), x), y))
	})
	// A root and a quotient are refined, and the product is rounded before the sum.
	holdsInOrder(t, disassemble(t, object), "v_sqrt_f32", "v_fma_f32", "v_div_scale_f32", "v_div_fixup_f32", "v_mul_f32", "v_add_f32")

	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	descriptor, err := file.Section(".rodata").Data()
	if err != nil {
		t.Fatal(err)
	}
	const resources, nearestWithDenormals = 48, 0xf0
	if mode := uint8(binary.LittleEndian.Uint32(descriptor[resources:]) >> 12); mode != nearestWithDenormals {
		t.Errorf("the kernel starts in float mode %#x, want %#x", mode, nearestWithDenormals)
	}
}

// Left to itself, the compiler converts -x, and so gives -0 for 0.
func TestHIPSubtractsFromZero(t *testing.T) {
	object := machineCode(t, "gfx90a", func(b *ir.Builder, memory *ir.Value) {
		own := ownElement(b, memory, 8)
		b.Store(own, b.Convert(ir.F64, b.Op(ir.Sub, ir.Float(ir.F32, 0), b.Load(ir.F32, own))))
	})
	holdsInOrder(t, disassemble(t, object), "v_sub_f32", "v_cvt_f64_f32")
}

func TestHIPAddsFloatsWithoutLoops(t *testing.T) {
	object := machineCode(t, "gfx90a", func(b *ir.Builder, memory *ir.Value) {
		for _, typ := range []ir.Type{ir.F32, ir.F64} {
			b.Append(&ir.Instr{Op: ir.AtomicAdd, Args: []*ir.Value{ownElement(b, memory, 8), ir.Float(typ, 1)}}, typ)
		}
	})
	holdsInOrder(t, disassemble(t, object), "global_atomic_add_f32", "global_atomic_add_f64")
}

func TestHIPDeclaresItsLaunchBound(t *testing.T) {
	// The key of the metadata, and then 96 in MessagePack. The default is more.
	const want = ".max_flat_workgroup_size\x60"
	object, err := compileHIP(t, "gfx90a", func(warpSize int) *ir.Kernel {
		k := build(t, "empty", warpSize, func(*ir.Builder, *ir.Value) {})
		k.Block = [3]int{8, 4, 3}
		return k
	})
	if err != nil || !bytes.Contains(object, []byte(want)) {
		t.Errorf("the code object lacks %q; error: %v", want, err)
	}
}

func TestHIPArrayKernelsAreLean(t *testing.T) {
	kernels, err := builder.Sample()
	if err != nil {
		t.Fatal(err)
	}
	// Between them, the architectures see every kernel.
	for i, kernel := range kernels {
		arch := []string{"gfx942", "gfx1100", "gfx90a"}[i%3]
		if kernel.Needs != 0 || builder.IsNamed(kernel) {
			continue // TestHIPWorksMatrixUnits has the first, and the others are no array's
		}
		t.Run(kernel.Name+"/"+arch, func(t *testing.T) {
			code := strings.Fields(leanCode(t, kernel, arch))
			// The first fuses elementwise operations on aligned arrays.
			if i == 0 && (!slices.Contains(code, "global_load_dwordx4") || !slices.Contains(code, "global_store_dwordx4")) {
				t.Error("it does not move 16 bytes at a time")
			}
		})
	}
}

func TestHIPWorksMatrixUnits(t *testing.T) {
	q, err := device.Open("host")
	check.OK(t, err)
	defer q.Close()
	t.Setenv(gemm.Variable, "warps-128x128") // which the host passes over, and records
	halves, _ := array.Zeros[simt.Float16](q, 16, 16)
	brains, _ := array.Zeros[simt.BFloat16](q, 16, 16)
	for instruction, multiply := range map[string]func() error{
		"v_mfma_f32_16x16x16_?f16":  func() error { _, err := linalg.MatMul(halves, halves.Transpose()).Eval(); return err },
		"v_mfma_f32_16x16x16_?bf16": func() error { _, err := linalg.Gemm(2, brains, brains, 0, nil).ReLU().Eval(); return err },
	} {
		kernels, err := record.Capture(multiply)
		check.OK(t, err)
		warps := kernels[slices.IndexFunc(kernels, func(k portable.Kernel) bool { return k.Needs != 0 })]
		for _, arch := range []string{"gfx90a", "gfx942"} {
			holdsInOrder(t, leanCode(t, warps, arch), "global_load_dwordx4", "s_barrier", "ds_read_b128", instruction)
		}
	}
}

// leanCode returns a kernel's instructions, and reports unless it is all in registers and has no flat accesses.
func leanCode(t *testing.T, kernel portable.Kernel, arch string) string {
	t.Helper()
	compiler, id := hipCompiler(t, arch)
	source, err := kernel.For(id)
	check.OK(t, err)
	object, err := compiler.Compile(source.Text, id)
	check.OK(t, err)
	usage, err := gpubin.CodeObjectUsage(object)
	if u := usage[source.Symbol]; err != nil || u.Registers == 0 || u.LocalBytes > 0 || u.SpillBytes > 0 {
		t.Errorf("want all in registers, got %+v; error: %v", u, err)
	}
	code := disassemble(t, object)
	if strings.Contains(code, "\nflat_") {
		t.Error("it has flat accesses")
	}
	return code
}
