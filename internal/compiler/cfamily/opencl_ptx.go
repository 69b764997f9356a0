package cfamily

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var ptxArithmetic = map[ir.Op]string{ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul.lo"}

// asPTX returns the body of a helper that does integer arithmetic in assembly, or "".
//
// NVIDIA's OpenCL compiler assumes that negating an integer never wraps, even an
// unsigned one, and finds negations in sums, products and complements. Its
// assembler does the same for 16 bits. So neither is shown any such arithmetic.
func asPTX(m *module, in *ir.Instr) string {
	if len(in.Args) == 0 || !in.Args[0].Type.IsInteger() || !in.Results[0].Type.IsInteger() {
		return ""
	}
	from, wide, register := in.Args[0].Type, ir.U32, "r"
	if in.Results[0].Type.Size() == 8 {
		wide, register = ir.U64, "l"
	}
	operand := func(x string) string { return fmt.Sprintf("%q((%s)%s)", register, m.typ(wide), x) }
	var instruction, operands string
	switch op := in.Op; {
	case op == ir.Convert && from.IsSigned() && from.Size() < in.Results[0].Type.Size():
		instruction, operands = fmt.Sprintf("cvt.s%d.s%d %%0, %%1", wide.Width(), from.Width()), operand("x")
	case op == ir.Neg:
		instruction, operands = fmt.Sprintf("sub.s%d %%0, 0, %%1", wide.Width()), operand("x")
	case ptxArithmetic[op] != "":
		instruction, operands = fmt.Sprintf("%s.s%d %%0, %%1, %%2", ptxArithmetic[op], wide.Width()), operand("x")+", "+operand("y")
	default:
		return ""
	}
	return fmt.Sprintf("%s r;\n__asm__(\"%s;\" : \"=%s\"(r) : %s);\nreturn r;", m.typ(wide), instruction, register, operands)
}
