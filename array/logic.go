package array

import "github.com/anywarp/anywarp/internal/formula"

// And returns x & y.
func And[T Logical](x, y Operand[T]) Expr[T] { return apply2[T](formula.And, x, y) }

// Or returns x | y.
func Or[T Logical](x, y Operand[T]) Expr[T] { return apply2[T](formula.Or, x, y) }

// Xor returns x ^ y.
func Xor[T Logical](x, y Operand[T]) Expr[T] { return apply2[T](formula.Xor, x, y) }

// Not returns !x for bools, and ^x for integers.
func Not[T Logical](x Operand[T]) Expr[T] { return apply1[T](formula.Not, x) }

// ShiftLeft returns x << count. A count that is negative, or past the width, shifts every bit out.
func ShiftLeft[T Integer](x, count Operand[T]) Expr[T] { return apply2[T](formula.ShiftLeft, x, count) }

// ShiftRight returns x >> count, likewise.
func ShiftRight[T Integer](x, count Operand[T]) Expr[T] {
	return apply2[T](formula.ShiftRight, x, count)
}
