package generate

import (
	"fmt"
	"strings"
)

// constant returns a typed constant, or a literal of them.
func (g *generator) constant(t *typ) string {
	switch t.kind {
	case boolKind:
		return pick(g, "true", "false")
	case integerKind:
		return t.name + "(" + g.digits(t) + ")"
	case floatKind:
		return t.name + "(" + pick(g, "", "-") + pick(g, "0", "1", "1", "2", "0.5", "0.1", "3", "2.5", "1e-45", "0x1p-126", "3.4e38", "16777217", "255.5") + ")"
	case complexKind:
		return fmt.Sprintf("complex(%s, %s)", g.constant(t.elem), g.constant(t.elem))
	}
	return g.literal(t, g.constant)
}

// digits returns an untyped constant that fits an integer type.
func (g *generator) digits(t *typ) string {
	if t == g.typeParam {
		return fmt.Sprint(pick(g, g.below(9), g.below(128), 127))
	}
	power := uint64(1) << g.below(t.bits)
	n := pick(g, uint64(g.below(9)), uint64(g.below(9)), -uint64(g.below(9)), power, power-1, power+1, -power,
		1<<(t.bits-1), 1<<(t.bits-1)-1, g.random.Uint64()>>g.below(64))
	spare := 64 - t.bits
	if t.signed {
		return fmt.Sprint(int64(n) << spare >> spare)
	}
	return fmt.Sprint(n << spare >> spare)
}

// literal returns a composite literal, whose keys may be sparse and out of order.
func (g *generator) literal(t *typ, element func(*typ) string) string {
	count := max(t.length, len(t.fields))
	part := func(i int) field {
		if t.kind == arrayKind {
			return field{fmt.Sprint(i), t.elem}
		}
		return t.fields[i]
	}
	if !t.hasBlank && !g.oneIn(3) {
		return t.name + "{" + list(count, func(i int) string { return element(part(i).typ) }) + "}"
	}
	var keyed []string
	for _, i := range g.random.Perm(count) {
		if !g.oneIn(4) {
			keyed = append(keyed, part(i).name+": "+element(part(i).typ))
		}
	}
	return t.name + "{" + strings.Join(keyed, ", ") + "}"
}

// mask returns a constant below n, for an & that bounds an index.
func (g *generator) mask(n int) int {
	full := 1
	for 2*full <= n {
		full *= 2
	}
	return pick(g, full-1, g.below(n))
}

// slip returns an int that is 1 in a few threads, and else 0.
func (g *generator) slip() string { return fmt.Sprintf("r.Slip(%d)", g.below(60)) }

// takeRisk reports whether the operation at hand is the one that may fault.
func (g *generator) takeRisk() bool {
	taken := g.risk && !g.oneIn(3)
	g.risk = g.risk && !taken
	return taken
}
