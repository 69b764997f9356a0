package cfamily

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// hipHelpers holds the bodies that are the same for every type.
var hipHelpers = map[ir.Op]string{
	ir.OnesCount: "return __builtin_popcountll(x);",
	// The empty asm keeps the conversion apart from the arithmetic before it,
	// which the compiler would otherwise do in half precision, less exactly.
	ir.ToHalf:   "__asm__(\"\" : \"+v\"(x));\nreturn __builtin_bit_cast(u16, (_Float16)x);",
	ir.FromHalf: "return __builtin_bit_cast(_Float16, x);",

	ir.Fence:       hipFence,
	ir.Barrier:     hipBarrier("s_barrier", "workgroup"),
	ir.WarpBarrier: hipBarrier("wave_barrier", "wavefront"),
	ir.Shuffle:     "return __builtin_amdgcn_ds_bpermute(y << 2, x);",
}

// From gfx940 a release writes the L2 cache back, and must wait for that. LLVM
// drops the wait if this wave has nothing else in flight (its pull request
// 178316), and a flag could then overtake what the block's other waves wrote.
const hipFence = `
__builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#if defined(__GFX9__)
__asm__ volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");`

func hipBarrier(builtin, scope string) string {
	return fmt.Sprintf("__builtin_amdgcn_fence(__ATOMIC_RELEASE, %[2]q);\n__builtin_amdgcn_%[1]s();\n__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, %[2]q);", builtin, scope)
}

var hipMath = map[ir.Op]string{
	ir.Abs: "fabs%s(x)", ir.Floor: "floor%s(x)", ir.Ceil: "ceil%s(x)", ir.Trunc: "trunc%s(x)", ir.RoundToEven: "rint%s(x)", ir.FMA: "fma%s(x, y, z)",
}

func (h hip) helper(m *module, in *ir.Instr) string {
	if body := hipHelpers[in.Op]; body != "" {
		return body
	}
	t := in.Results[0].Type
	switch in.Op {
	case ir.ThreadIndex:
		return "return __builtin_amdgcn_workitem_id_" + axis(in) + "();"
	case ir.BlockIndex:
		return "return __builtin_amdgcn_workgroup_id_" + axis(in) + "();"
	case ir.GridSize:
		// The compiler's own built-in reads the dispatch packet, in the host's memory.
		return fmt.Sprintf("return __ockl_get_num_groups(%d);", in.Imm)
	case ir.Ballot:
		return fmt.Sprintf(hipBallot, h.k.WarpSize)
	case ir.MulHigh:
		return fmt.Sprintf("return (%s)x * y >> %d;", map[ir.Type]string{ir.U32: "unsigned long long", ir.U64: "unsigned __int128"}[t], t.Width())
	case ir.LeadingZeros:
		return fmt.Sprintf("return x ? __builtin_clz%s(x) : %d;", map[ir.Type]string{ir.U64: "ll"}[t], t.Width())
	case ir.Reverse:
		return fmt.Sprintf("return __builtin_bitreverse%d(x);", t.Width())
	case ir.Sqrt:
		return hipSqrt[t]
	}
	if in.Op.IsAtomic() {
		return hipAtomic(m, in)
	}
	return "return __builtin_" + fmt.Sprintf(hipMath[in.Op], map[ir.Type]string{ir.F32: "f"}[t]) + ";"
}

// 33 is LLVM's number for "not equal".
const hipBallot = `
#if __has_builtin(__builtin_amdgcn_ballot_w%[1]d)
return __builtin_amdgcn_ballot_w%[1]d(x);
#else
return __builtin_amdgcn_uicmp(x, 0, 33) & (~0ull >> (64 - %[1]d));
#endif`

// Before version 18, clang's square roots are the hardware's approximations.
// For float, the residuals of the two neighbours tell whether either is nearer.
// For double, Goldschmidt's iteration refines the reciprocal root. Both scale
// small arguments up, so that no residual is a denormal.
var hipSqrt = map[ir.Type]string{
	ir.F32: `
#if __clang_major__ >= 18
return __builtin_sqrtf(x);
#else
bool tiny = x < 0x1p-96f;
x *= tiny ? 0x1p32f : 1;
float root = __builtin_amdgcn_sqrtf(x);
float below = __builtin_bit_cast(float, __builtin_bit_cast(unsigned, root) - 1);
float above = __builtin_bit_cast(float, __builtin_bit_cast(unsigned, root) + 1);
float nearest = __builtin_fmaf(-above, root, x) > 0 ? above : __builtin_fmaf(-below, root, x) <= 0 ? below : root;
return x == 0 || x == __builtin_inff() ? x : nearest * (tiny ? 0x1p-16f : 1);
#endif`,
	ir.F64: `
#if __clang_major__ >= 18
return __builtin_sqrt(x);
#else
bool tiny = x < 0x1p-767;
x *= tiny ? 0x1p256 : 1;
double inverse = __builtin_amdgcn_rsq(x), root = x * inverse, step = 0.5 * inverse;
double error = __builtin_fma(-step, root, 0.5);
root = __builtin_fma(root, error, root);
step = __builtin_fma(step, error, step);
root = __builtin_fma(__builtin_fma(-root, root, x), step, root);
root = __builtin_fma(__builtin_fma(-root, root, x), step, root);
return x == 0 || x == __builtin_inf() ? x : root * (tiny ? 0x1p-128 : 1);
#endif`,
}

var hipAtomics = map[ir.Op]string{
	ir.AtomicSwap: "exchange", ir.AtomicAdd: "fetch_add", ir.AtomicMin: "fetch_min", ir.AtomicMax: "fetch_max",
	ir.AtomicAnd: "fetch_and", ir.AtomicOr: "fetch_or", ir.AtomicXor: "fetch_xor",
}

// hipAtomic leaves a float addition to the compiler, which uses an instruction
// where there is one, and else a loop.
func hipAtomic(m *module, in *ir.Instr) string {
	t, how := in.Results[0].Type, "__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT"
	if in.Space == ir.SharedSpace {
		how = "__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP"
	}
	switch {
	case t.IsFloat() && in.Op != ir.AtomicAdd:
		return m.atomicOnBits(in)
	case in.Op == ir.AtomicLoad:
		return "return __hip_atomic_load(x, " + how + ");"
	case in.Op == ir.AtomicCompareSwap:
		return "__hip_atomic_compare_exchange_strong(x, &y, z, __ATOMIC_RELAXED, " + how + ");\nreturn y;"
	}
	return fmt.Sprintf("return __hip_atomic_%s((%s)x, (%s)y, %s);", hipAtomics[in.Op], m.pointerTo(m.typ(t), in.Space), m.typ(t), how)
}
