// Package formula describes a fused elementwise computation as plain data.
//
// The array package writes formulas. Two evaluators read them: the host runs
// one over strips of memory, and other devices compile it into a kernel. Both
// round after every step, so a result never depends on what was fused.
package formula

import "github.com/anywarp/anywarp/internal/dtype"

// A Formula computes one element from one element of each input. Its last step
// is the result.
type Formula []Step

// Type returns the type of the formula's result.
func (f Formula) Type() dtype.Type { return f[len(f)-1].Type }

// A Step computes one value from earlier steps.
//
// Float16 and BFloat16 reach only Input, Scalar, Cast, Call and Where; bool
// reaches those and And, Or, Xor and Not. The writer casts around all else.
type Step struct {
	Op   Op
	Type dtype.Type // of the result
	// Args holds the first Arity() operands, as indexes of earlier steps. For
	// Input, Args[0] numbers the input instead.
	Args [3]int
	Bits uint64 // a Scalar's bytes, in the low end
	Func *Func  // what a Call calls
}

// Arity returns how many of the step's Args name earlier steps.
func (s Step) Arity() int {
	if s.Op == Call {
		return s.Func.Arity
	}
	return s.Op.Arity()
}

// A Reduction folds many elements into one. The elements are integers,
// float32 or float64.
type Reduction uint8

// The reductions. Only Sum and Mean are ever asked to fold no elements.
const (
	Sum    Reduction = iota // integers wrap
	Mean                    // floats only
	Min                     // NaN wins, and -0 is below +0
	Max                     // NaN wins, and +0 is above -0
	ArgMin                  // the first NaN, else the first least element, as an int64
	ArgMax                  // the first NaN, else the first greatest element, as an int64
)

func (r Reduction) String() string {
	return [...]string{"Sum", "Mean", "Min", "Max", "ArgMin", "ArgMax"}[r]
}

// FindsIndex reports whether the result is the place of an element.
func (r Reduction) FindsIndex() bool { return r == ArgMin || r == ArgMax }
