package primitive

import (
	"errors"

	"github.com/anywarp/anywarp/internal/engine"
)

func scanOnHost(*engine.Queue, Sequence, Rows, Operator, bool, Operand) error {
	return errors.ErrUnsupported
}
func reduceRowsOnHost(*engine.Queue, Sequence, Rows, Operator, Operand) error {
	return errors.ErrUnsupported
}
func sortOnHost(*engine.Queue, Sequence, Rows, Order, Operand, Operand) error {
	return errors.ErrUnsupported
}
