package cfamily

import (
	"fmt"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

const bothMemories = "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE"

// openCLHelpers holds the bodies that are the same for every type and device.
var openCLHelpers = map[ir.Op]string{
	ir.MulHigh:      "return mul_hi(x, y);",
	ir.Abs:          "return fabs(x);",
	ir.Sqrt:         "return sqrt(x);",
	ir.Floor:        "return floor(x);",
	ir.Ceil:         "return ceil(x);",
	ir.Trunc:        "return trunc(x);",
	ir.RoundToEven:  "return rint(x);",
	ir.OnesCount:    "return popcount(x);",
	ir.LeadingZeros: "return clz(x);",
	ir.FMA:          "return fma(x, y, z);",
	// Pointers to half need no extension, unlike values.
	ir.ToHalf:   "u16 bits;\nvstore_half_rte(x, 0, (__private half *)&bits);\nreturn bits;",
	ir.FromHalf: "return vload_half(0, (__private const half *)&x);",
	ir.Barrier:  "barrier(" + bothMemories + ");",
}

var openCLPositions = map[ir.Op]string{ir.ThreadIndex: "get_local_id", ir.BlockIndex: "get_group_id", ir.GridSize: "get_num_groups"}

func (o *openCL) helper(m *module, in *ir.Instr) string {
	switch op := in.Op; {
	case openCLHelpers[op] != "":
		return openCLHelpers[op]
	case openCLPositions[op] != "":
		return fmt.Sprintf("return %s(%d);", openCLPositions[op], in.Imm)
	case op == ir.Reverse:
		return reverseBits(m, in.Results[0].Type)
	case op.IsAtomic() && in.Results[0].Type.IsFloat():
		return m.atomicOnBits(in)
	case op.IsAtomic():
		return openCLAtomic(in)
	case op == ir.Fence:
		return o.fence()
	}
	return o.warpOperation(in.Op)
}

// reverseBits swaps ever smaller halves, a pattern that compilers know.
func reverseBits(m *module, t ir.Type) string {
	var body strings.Builder
	mask := ^uint64(0)
	for width := t.Width() / 2; width > 0; width /= 2 {
		mask = t.Canonical(mask ^ mask<<width)
		fmt.Fprintf(&body, "x = (x >> %[1]d & %[2]s) | (x & %[2]s) << %[1]d;\n", width, m.constant(t, mask))
	}
	return body.String() + "return x;"
}

// A load is an atomic too, since a volatile one may be served from a stale cache.
var openCLAtomics = map[ir.Op]string{
	ir.AtomicLoad: "or(p, (T)0)", ir.AtomicSwap: "xchg(p, (T)y)", ir.AtomicCompareSwap: "cmpxchg(p, (T)y, (T)z)",
	ir.AtomicAdd: "add(p, (T)y)", ir.AtomicMin: "min(p, (T)y)", ir.AtomicMax: "max(p, (T)y)",
	ir.AtomicAnd: "and(p, (T)y)", ir.AtomicOr: "or(p, (T)y)", ir.AtomicXor: "xor(p, (T)y)",
}

func openCLAtomic(in *ir.Instr) string {
	t, family := in.Results[0].Type, "atomic_"
	if t.Size() == 8 {
		family = "atom_"
	}
	pointer := "volatile " + openCLSpaces[in.Space] + openCLTypes[t] + " *"
	return fmt.Sprintf("%[1]sp = (%[1]s)x;\nreturn %s%s;", pointer, family, strings.ReplaceAll(openCLAtomics[in.Op], "T", openCLTypes[t]))
}

// fence uses the strongest that the device has. OpenCL C 1.2 promises nothing
// between work-groups, though most devices' mem_fence covers them.
func (o *openCL) fence() string {
	if o.InlinePTX {
		return `__asm__ volatile("membar.gl;" ::: "memory");`
	}
	return `
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst) && defined(__opencl_c_atomic_scope_device)
atomic_work_item_fence(` + bothMemories + `, memory_order_seq_cst, memory_scope_device);
#else
mem_fence(` + bothMemories + `);
#endif`
}

func (o *openCL) warpOperation(op ir.Op) string {
	switch {
	case o.k.WarpSize == 1 && op == ir.WarpBarrier:
		return ""
	case o.k.WarpSize == 1:
		return "return x;"
	case op == ir.WarpBarrier:
		return "sub_group_barrier(" + bothMemories + ");"
	case op == ir.Shuffle && o.SubGroups == IntelSubGroups:
		return "return intel_sub_group_shuffle(x, y);"
	case op == ir.Shuffle:
		return "return sub_group_shuffle(x, y);"
	case o.SubGroups == IntelSubGroups:
		return "return sub_group_reduce_add((ulong)x << get_sub_group_local_id());"
	}
	// Bits past the last lane are not defined.
	return fmt.Sprintf("return as_ulong(sub_group_ballot(x).xy) & %#xul;", ^uint64(0)>>(64-o.k.WarpSize))
}
