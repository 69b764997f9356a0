package cfamily

import (
	"fmt"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var (
	ptxIntegerOps = map[ir.Op]string{ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul.lo"}
	ptxFloatOps   = map[ir.Op]string{ir.Add: "add.rn", ir.Sub: "sub.rn"}
)

// asPTX returns the body of a helper that does arithmetic in assembly, or "".
//
// NVIDIA's OpenCL compiler assumes that negating an integer never wraps, even an
// unsigned one, and finds negations in sums, products and complements. Its
// assembler does the same for 16 bits. It also fuses a sum with a scaling by a
// power of two, as if that could not overflow. So it is shown none of these.
func asPTX(m *module, in *ir.Instr) string {
	if len(in.Args) == 0 || in.Args[0].Type == ir.Bool || in.Args[0].Type == ir.Ptr {
		return ""
	}
	from, to := in.Args[0].Type, in.Results[0].Type
	held := ir.U32
	if to.Size() == 8 || to.IsFloat() {
		held = stored(to)
	}
	var instruction string
	switch op, bits := in.Op, held.Width(); {
	case to.IsFloat() && ptxFloatOps[op] != "":
		instruction = fmt.Sprintf("%s.f%d %%0, %%1, %%2", ptxFloatOps[op], bits)
	case !to.IsInteger():
		return ""
	case op == ir.Convert && from.IsSigned() && from.Size() < to.Size():
		instruction = fmt.Sprintf("cvt.s%d.s%d %%0, %%1", bits, from.Width())
	case op == ir.Neg:
		instruction = fmt.Sprintf("sub.s%d %%0, 0, %%1", bits)
	case ptxIntegerOps[op] != "":
		instruction = fmt.Sprintf("%s.s%d %%0, %%1, %%2", ptxIntegerOps[op], bits)
	default:
		return ""
	}
	register := map[ir.Type]string{ir.U32: "r", ir.U64: "l", ir.F32: "f", ir.F64: "d"}[held]
	operands := make([]string, len(in.Args))
	for i := range operands {
		operands[i] = fmt.Sprintf("%q((%s)%c)", register, m.typ(held), "xy"[i])
	}
	return fmt.Sprintf("%s r;\n__asm__(\"%s;\" : \"=%s\"(r) : %s);\nreturn r;", m.typ(held), instruction, register, strings.Join(operands, ", "))
}
