package ir

import (
	"math"
	"slices"
)

// fold returns a simpler value equal to a pure operation's result, or nil. A
// commutative operation has its constant, if any, second.
func (b *Builder) fold(op Op, t Type, args []*Value) *Value {
	if len(args) == 0 {
		return nil
	}
	if !slices.ContainsFunc(args, func(v *Value) bool { return !v.IsConst }) {
		var operands [3]uint64
		for i, arg := range args {
			operands[i] = arg.Bits
		}
		return Const(t, Evaluator(op, t, args[0].Type)(operands[0], operands[1], operands[2]))
	}
	x := args[0]
	switch {
	case op == Select:
		return b.foldSelect(x, args[1], args[2])
	case op == Convert:
		return b.foldConvert(t, x)
	case op == Not:
		return b.foldNot(x)
	case op == Bitcast && x.From(Bitcast):
		return x.Def.Args[0]
	case op == PtrAdd:
		return b.foldPtrAdd(x, args[1])
	case op.IsComparison():
		return b.foldComparison(op, x, args[1])
	case len(args) == 2 && !t.IsFloat():
		return b.foldInteger(op, x, args[1])
	}
	return nil
}

// foldInteger also moves constants outward, to the form x*scale + offset. The
// addresses of neighbouring elements then differ only in a constant, which is
// what lets their accesses merge.
func (b *Builder) foldInteger(op Op, x, y *Value) *Value {
	t := x.Type
	if !y.IsConst {
		switch {
		case x == y && (op == And || op == Or || op == Min || op == Max):
			return x
		case op == Add && hasConst(x, Add):
			return b.Op(Add, b.Op(Add, x.Def.Args[0], y), x.Def.Args[1])
		case op == Add && hasConst(y, Add):
			return b.Op(Add, b.Op(Add, x, y.Def.Args[0]), y.Def.Args[1])
		}
		return nil
	}
	c, ones := y.Bits, t.Canonical(math.MaxUint64)
	switch {
	case c == 0 && (op == Add || op == Or || op == Xor || op == Shr),
		c == 1 && (op == Mul || op == Div),
		c == ones && op == And:
		return x
	case c == 0 && (op == Mul || op == And), c == ones && op == Or:
		return y
	case op == Sub:
		return b.Op(Add, x, Const(t, -c))
	case op == Shl:
		return b.Op(Mul, x, Const(t, 1<<c))
	case (op == Add || op == Mul || op == And) && hasConst(x, op):
		return b.Op(op, x.Def.Args[0], b.Op(op, x.Def.Args[1], y))
	case op == Mul && hasConst(x, Add):
		return b.Op(Add, b.Op(Mul, x.Def.Args[0], y), b.Op(Mul, x.Def.Args[1], y))
	case op == Div && c != 0:
		return b.divideByConstant(x, c)
	case op == Rem && int64(c) > 0 && c&(c-1) == 0 && (!t.IsSigned() || isNonNegative(x)):
		return b.Op(And, x, Const(t, c-1))
	case op == Rem && c != 0:
		return b.Op(Sub, x, b.Op(Mul, b.Op(Div, x, y), y))
	}
	return nil
}

func (b *Builder) foldPtrAdd(pointer, offset *Value) *Value {
	switch {
	case offset.Is(0):
		return pointer
	case hasConst(offset, Add):
		return b.Op(PtrAdd, b.Op(PtrAdd, pointer, offset.Def.Args[0]), offset.Def.Args[1])
	case hasConst(pointer, PtrAdd):
		return b.Op(PtrAdd, pointer.Def.Args[0], b.Op(Add, offset, pointer.Def.Args[1]))
	}
	return nil
}

func (b *Builder) foldComparison(op Op, x, y *Value) *Value {
	switch t := x.Type; {
	case t.IsFloat():
		if isWidened(x) && isWidened(y) {
			return b.Op(op, x.Def.Args[0], y.Def.Args[0])
		}
	case x == y:
		return Truth(op == Eq || op == Le)
	case t == Ptr && y.Is(0) && x.Def != nil && (x.Def.Op == PtrAdd || x.Def.Op.IsAllocation()):
		// Pointers are checked before anything is added to them.
		return Truth(op == Ne)
	case t.IsInteger() && x.Is(0) && op == Le && (!t.IsSigned() || isNonNegative(y)):
		return Truth(true)
	case t.IsInteger() && y.IsConst && int64(y.Bits) >= 0:
		if most, ok := upperBound(x, boundDepth); ok && most < y.Bits {
			return Truth(op != Eq)
		}
	}
	return nil
}

func (b *Builder) foldNot(x *Value) *Value {
	if x.Def == nil {
		return nil
	}
	switch op, args := x.Def.Op, x.Def.Args; {
	case op == Not:
		return args[0]
	case op == Eq:
		return b.Op(Ne, args...)
	case op == Ne:
		return b.Op(Eq, args...)
	case op == Lt && args[0].Type.IsInteger():
		return b.Op(Le, args[1], args[0])
	case op == Le && args[0].Type.IsInteger():
		return b.Op(Lt, args[1], args[0])
	}
	return nil
}

func (b *Builder) foldSelect(condition, then, otherwise *Value) *Value {
	switch {
	case condition.Is(1), Same(then, otherwise):
		return then
	case condition.Is(0):
		return otherwise
	case condition.From(Not):
		return b.Op(Select, condition.Def.Args[0], otherwise, then)
	case then.Type != Bool:
		return nil
	case then.Is(1):
		return b.Op(Or, condition, otherwise)
	case otherwise.Is(1):
		return b.Op(Or, b.Op(Not, condition), then)
	}
	return b.Op(Or, b.Op(And, condition, then), b.Op(And, b.Op(Not, condition), otherwise))
}

func (b *Builder) foldConvert(t Type, x *Value) *Value {
	switch {
	case x.Type == t:
		return x
	case x.Def == nil || len(x.Def.Args) != 1:
		return nil
	}
	switch op, inner := x.Def.Op, x.Def.Args[0]; {
	case isWidened(x):
		return b.Convert(t, inner)
	case op == Convert && t.IsInteger() && x.Type.IsInteger() && inner.Type.IsInteger() && t.Size() <= x.Type.Size():
		return b.Convert(t, inner)
	case t == F32 && Neg <= op && op <= RoundToEven && isWidened(inner):
		// Go spells the float32 instructions this way, and for these the
		// detour through float64 never changes the result.
		return b.Op(op, inner.Def.Args[0])
	}
	return nil
}

// hasConst reports whether v is op applied to something and a constant.
func hasConst(v *Value, op Op) bool { return v.From(op) && v.Def.Args[1].IsConst }

// isWidened reports whether v is a float32 converted to float64.
func isWidened(v *Value) bool { return v.Type == F64 && v.From(Convert) && v.Def.Args[0].Type == F32 }
