package cfamily

import (
	"fmt"
	"strings"
)

// skipHeaders defines the include guards of the headers in which PoCL declares
// thousands of built-in functions. Reading them is most of its time to build a
// kernel, so the text declares the few that helpers call.
const skipHeaders = " -D_OPENCL_H_ -D_CLANG_OPENCL_H"

// builtins returns those declarations.
func (o *openCL) builtins() string {
	var text strings.Builder
	declare := func(attributes, prototypes string) {
		fmt.Fprintf(&text, "__attribute__((overloadable%s)) %s;\n", attributes, prototypes)
	}
	forTypes := func(types, attributes, prototypes string) {
		for _, t := range strings.Fields(types) {
			declare(attributes, strings.ReplaceAll(prototypes, "T", t))
		}
	}
	floats := "float"
	if o.Float64 {
		floats += " double"
	}
	declare(", const", "size_t get_local_id(uint), get_group_id(uint), get_num_groups(uint)")
	forTypes(floats, ", const", "T fabs(T), sqrt(T), floor(T), ceil(T), trunc(T), rint(T), fma(T, T, T)")
	forTypes("uint ulong", ", const", "T mul_hi(T, T), popcount(T), clz(T)")
	declare("", "float vload_half(size_t, const __private half *)")
	declare("", "void vstore_half_rte(float, size_t, __private half *)")
	for _, space := range openCLSpaces[:2] {
		atomics := "T F_cmpxchg(P, T, T), F_xchg(P, T), F_add(P, T), F_min(P, T), F_max(P, T), F_and(P, T), F_or(P, T), F_xor(P, T)"
		atomics = strings.ReplaceAll(atomics, "P", "volatile "+space+"T *")
		forTypes("int uint", "", strings.ReplaceAll(atomics, "F", "atomic"))
		forTypes("long ulong", "", strings.ReplaceAll(atomics, "F", "atom"))
	}
	declare(", convergent", "void barrier(cl_mem_fence_flags), mem_fence(cl_mem_fence_flags), sub_group_barrier(cl_mem_fence_flags)")
	if o.Version > 1 {
		declare("", "void atomic_work_item_fence(cl_mem_fence_flags, memory_order, memory_scope)")
	}
	declare(", convergent", "uint sub_group_shuffle(uint, uint), intel_sub_group_shuffle(uint, uint), get_sub_group_local_id(void)")
	declare(", convergent", "uint4 sub_group_ballot(int)")
	declare(", convergent", "ulong sub_group_reduce_add(ulong)")
	return text.String()
}
