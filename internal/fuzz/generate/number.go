package generate

import (
	"fmt"
	"strings"
)

func (g *generator) integer(t *typ, depth int) string {
	return g.choose(
		option{16, func() string {
			op := g.operator(t)
			x, y := g.expr(t, depth), g.rightOperand(t, op, depth)
			return fmt.Sprintf("(%s %s %s)", x, op, y)
		}},
		option{2, func() string { // a constant on the left
			op, same := g.operator(t), "fz.Same["+t.name+"]"
			if op == "<<" || op == ">>" {
				same = "fz.Same"
			}
			return fmt.Sprintf("(%s %s %s(%s))", g.constant(t), op, same, g.rightOperand(t, op, depth))
		}},
		option{2, func() string { return "(" + pick(g, "-", "^", "- -", "+") + g.expr(t, depth) + ")" }},
		option{5, func() string { return g.conversion(t, depth) }},
		option{2, func() string { return g.extremum(t, depth) }},
		option{2, func() string { return t.name + "(" + g.bitFunction(depth) + ")" }},
		option{1, func() string {
			from := g.scalarType(func(t *typ) bool { return t.isReal() || t.kind == boolKind })
			return t.name + "(" + g.hash(from, g.expr(from, depth)) + ")"
		}},
		option{1, func() string {
			return fmt.Sprintf("fz.Sum[%s](%s)", t.name, list(g.below(4), func(int) string { return g.operand(t, depth) }))
		}},
		option{1, func() string {
			of := g.scalarType((*typ).isReal)
			return fmt.Sprintf("%s(cmp.Compare(%s, %s))", t.name, g.expr(of, depth), g.operand(of, depth))
		}},
	)
}

// operator returns one that may stand before an =. Go may fuse a float product
// with a later sum unless it is converted, so floats have none that multiply.
func (g *generator) operator(t *typ) string {
	if t.isInteger() {
		return pick(g, "+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "^", "&^", "<<", ">>")
	}
	return pick(g, "+", "-")
}

func (g *generator) rightOperand(t *typ, op string, depth int) string {
	switch op {
	case "/", "%":
		return g.divisor(t, depth)
	case "<<", ">>":
		return g.shiftCount(t, depth)
	}
	// These take their type from the left operand.
	switch {
	case t.isInteger() && g.oneIn(10):
		return g.digits(t)
	case t.isInteger() && g.oneIn(16):
		return fmt.Sprintf("(%d << fz.Same(%s))", 1+g.below(5), g.shiftCount(t, depth))
	}
	return g.operand(t, depth)
}

func (g *generator) divisor(t *typ, depth int) string {
	switch {
	case g.takeRisk():
		return fmt.Sprintf("(%s * %s(1-%s))", g.divisor(t, depth), t.name, g.slip())
	case g.oneIn(2):
		return "fz.NonZero(" + g.expr(t, depth) + ")"
	}
	if digits := g.digits(t); digits != "0" {
		return t.name + "(" + digits + ")"
	}
	return "(" + g.expr(t, depth) + " | 1)"
}

func (g *generator) shiftCount(t *typ, depth int) string {
	switch {
	case g.takeRisk():
		signed := pick(g, int8Type, int32Type, intType)
		return fmt.Sprintf("(%s&7 - %s(%s*8))", g.expr(signed, depth), signed.name, g.slip())
	case g.oneIn(2):
		return fmt.Sprint(pick(g, g.below(t.bits), g.below(t.bits), g.below(5), t.bits-1, t.bits, t.bits+1, 64))
	case g.oneIn(4):
		return g.expr(pick(g, unsignedTypes...), depth)
	}
	return fmt.Sprintf("(%s & %d)", g.anyInteger(depth), pick(g, 7, t.bits-1, 2*t.bits-1))
}

func (g *generator) extremum(t *typ, depth int) string {
	rest := list(1+g.below(2), func(int) string { return g.operand(t, depth) })
	x, y := g.either(g.expr(t, depth), rest)
	return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y)
}

func (g *generator) bitFunction(depth int) string {
	t := pick(g, unsignedTypes...)
	width, x := strings.TrimPrefix(t.name, "uint"), g.expr(t, depth)
	switch n := g.below(8); {
	case n < 2:
		return fmt.Sprintf("bits.RotateLeft%s(%s, %s)", width, x, g.operand(intType, depth))
	case n == 2 && t.bits > 8:
		return fmt.Sprintf("bits.ReverseBytes%s(%s)", width, x)
	case n == 3 && t.bits > 16:
		return fmt.Sprintf("fz.Sum(bits.Mul%s(%s, %s))", width, x, g.operand(t, depth))
	case n == 4 && t.bits > 16:
		return fmt.Sprintf("fz.Sum(bits.%s%s(%s, %s, %s&1))", pick(g, "Add", "Sub"), width, x, g.operand(t, depth), g.expr(t, 0))
	}
	return fmt.Sprintf("bits.%s%s(%s)", pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse"), width, x)
}

func (g *generator) float(t *typ, depth int) string {
	return g.choose(
		option{6, func() string {
			x, y := g.either(g.expr(t, depth), g.operand(t, depth))
			return fmt.Sprintf("(%s %s %s)", x, g.operator(t), y)
		}},
		option{4, func() string { return fmt.Sprintf("%s(%s * %s)", t.name, g.expr(t, depth), g.operand(t, depth)) }},
		option{3, func() string { return fmt.Sprintf("%s(%s / %s)", t.name, g.expr(t, depth), g.operand(t, depth)) }},
		option{1, func() string { return "(-" + g.expr(t, depth) + ")" }},
		option{4, func() string { return g.conversion(t, depth) }},
		option{2, func() string { return g.extremum(t, depth) }},
		option{4, func() string { return t.name + "(" + g.exactFunction(depth) + ")" }},
		option{1, func() string {
			p, ok := g.find(func(t *typ) bool { return t.kind == complexKind }, anyPlace, depth)
			if !ok {
				return ""
			}
			return fmt.Sprintf("%s(%s(%s))", t.name, pick(g, "real", "imag"), p.text)
		}},
	)
}

// exactFunction calls a function that is correctly rounded on every device, and
// never shows the sign of a NaN.
func (g *generator) exactFunction(depth int) string {
	t, library := float32Type, "simt"
	if g.oneIn(2) {
		t, library = float64Type, "math"
	}
	x := g.expr(t, depth)
	switch g.below(12) {
	case 0, 1:
		return fmt.Sprintf("%s.FMA(%s, %s, %s)", library, x, g.operand(t, depth), g.operand(t, depth))
	case 2:
		return fmt.Sprintf("%s.Copysign(%s, %s)", library, x, g.convert(t, int8Type, g.expr(int8Type, depth)))
	case 3:
		return fmt.Sprintf("simt.To%s(%s).Float32()", pick(g, "Float16", "BFloat16"), x)
	case 4:
		return fmt.Sprintf("math.Float%dfrombits(uint%[1]d(%s) ^ uint%[1]d(%[3]s))", t.bits, g.hash(t, x), g.anyInteger(depth))
	}
	return fmt.Sprintf("%s.%s(%s)", library, pick(g, "Abs", "Sqrt", "Floor", "Ceil", "Trunc", "Round", "RoundToEven"), x)
}

// complex multiplies and divides only where the products within are exact, since
// Go may or may not fuse them. For complex64 it forms them in float64.
func (g *generator) complex(t *typ, depth int) string {
	narrow := func() string { return t.name + "(" + g.expr(complexTypes[0], depth) + ")" }
	return g.choose(
		option{3, func() string { return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), g.operator(t), g.operand(t, depth)) }},
		option{3, func() string { return fmt.Sprintf("%s(%s * %s)", t.name, narrow(), narrow()) }},
		option{2, func() string {
			return fmt.Sprintf("(%s / fz.Same(%s(%s)))", narrow(), t.name, pick(g, "0", "3", "7i", "1+1i", "3-6i", "-20+5i"))
		}},
		option{1, func() string { return "(-" + g.expr(t, depth) + ")" }},
		option{1, func() string { return t.name + "(" + g.expr(pick(g, complexTypes...), depth) + ")" }},
		option{3, func() string { return fmt.Sprintf("complex(%s, %s)", g.expr(t.elem, depth), g.operand(t.elem, depth)) }},
	)
}
