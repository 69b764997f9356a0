package strip

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// A step is a formula's step, with its loop chosen and its memory assigned.
type step struct {
	kernel  simd.Kernel
	args    [3]int // only the first arity matter, and the rest are 0
	arity   int
	size    int  // of an element
	home    int  // where in the worker's scratch the result goes
	lastUse int  // the last step to read the result
	dense   bool // something needs the result as a whole strip
	uniform bool // the result is one element, repeated by simd.Splat
}

// compile turns the job's formula into steps, once the tile is chosen.
func (j *job) compile() error {
	j.steps = resize(j.steps, len(j.formula))
	j.cost = 0
	for i := range j.formula {
		if err := j.lower(i); err != nil {
			return err
		}
	}
	j.steps[len(j.steps)-1].dense = true
	j.assignHomes()
	return nil
}

func (j *job) lower(i int) error {
	from, s := &j.formula[i], &j.steps[i]
	*s = step{arity: from.Arity(), size: from.Type.Size()}
	j.cost += cost(from.Op)
	if s.arity == 0 {
		return nil
	}
	for k, arg := range from.Args[:s.arity] {
		s.args[k] = arg
		j.steps[arg].lastUse = i
		if from.Op == formula.Call || from.Op == formula.Result {
			j.steps[arg].dense = true
		}
	}
	operand := j.formula[s.args[s.arity-1]].Type
	switch from.Op {
	case formula.Call, formula.Result:
		return nil
	case formula.Cast:
		s.kernel = j.loops.Cast(operand, from.Type)
	default:
		s.kernel = j.loops.Kernel(from.Op, operand)
	}
	if s.kernel == nil {
		return fmt.Errorf("host: %v is not defined for %v", from.Op, operand)
	}
	return nil
}

// cost is the rough time of op, in vector additions. It only decides how many
// workers a job deserves.
func cost(op formula.Op) int {
	switch {
	case op == formula.Scalar:
		return 0
	case op.IsCostly():
		return 16
	}
	return 1
}

// assignHomes gives each step's result a place in scratch. A computed strip
// passes its place on once it has been read for the last time, which keeps a long
// formula's footprint small. A loaded one keeps it, to serve the next tile too.
func (j *job) assignHomes() {
	j.scratchBytes = 0
	j.vacated = j.vacated[:0]
	for i := range j.steps {
		from, s := &j.formula[i], &j.steps[i]
		s.uniform = !s.dense && j.isUniform(i)
		switch {
		case from.Op == formula.Input && j.views[from.Args[0]].layout == packed:
		case s.uniform:
			s.home = j.reserve(simd.SplatBytes)
		case s.arity == 0:
			s.home = j.reserve(j.tileLen * s.size)
		default:
			for k, arg := range s.args[:s.arity] {
				if a := &j.steps[arg]; a.lastUse == i && a.arity > 0 && !a.uniform && !slices.Contains(s.args[:k], arg) {
					j.vacated = append(j.vacated, arg)
				}
			}
			s.home = j.reuse(s.size)
		}
	}
}

func (j *job) isUniform(i int) bool {
	switch from := &j.formula[i]; from.Op {
	case formula.Input:
		return j.views[from.Args[0]].layout == uniform
	case formula.Call, formula.Complex:
		return false
	}
	for _, arg := range j.steps[i].args[:j.steps[i].arity] {
		if !j.steps[arg].uniform {
			return false
		}
	}
	return true
}

// reuse returns the latest home to be vacated by elements of the given size, or
// else a new one. With sizes equal, a loop may overwrite its own operand.
func (j *job) reuse(size int) int {
	for k, i := range slices.Backward(j.vacated) {
		if j.steps[i].size == size {
			j.vacated = slices.Delete(j.vacated, k, k+1)
			return j.steps[i].home
		}
	}
	return j.reserve(j.tileLen * size)
}

// reserve returns the offset of new bytes in each worker's scratch.
func (j *job) reserve(bytes int) int {
	offset := j.scratchBytes
	j.scratchBytes += arith.RoundUp(bytes, cacheLine)
	return offset
}
