package opencl

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
)

// verifyWarps runs a probe before the first kernel that has warp operations,
// which would give wrong answers if the driver ignored the size that it requires,
// or dealt threads to sub-groups out of order. Drivers cannot be asked: PoCL
// refuses the question.
func (d *device) verifyWarps(k *ir.Kernel) error {
	if d.info.WarpSize == 1 || !usesWarps(k) {
		return nil
	}
	d.verifying.Lock()
	defer d.verifying.Unlock()
	if d.verified {
		return nil
	}
	size := d.info.WarpSize
	seen, err := d.runProbe(min(2*size, d.info.BlockThreads))
	if err != nil {
		return fmt.Errorf("trying out sub-groups of %d threads (%s=1 does without them): %w", size, warpVariable, err)
	}
	for i := range len(seen) / wordBytes {
		if binary.LittleEndian.Uint64(seen[wordBytes*i:]) != uint64(i^(size-1)) {
			return fmt.Errorf("the driver's sub-groups are not runs of %d threads, as was required; set %s=1 to do without them", size, warpVariable)
		}
	}
	d.verified = true
	return nil
}

func usesWarps(k *ir.Kernel) bool {
	for in := range k.Body.All() {
		if in.Op == ir.WarpBarrier || in.Op == ir.Shuffle || in.Op == ir.Ballot {
			return true
		}
	}
	return false
}

// warpProbe returns a kernel in which each warp reverses its threads' indexes.
func warpProbe(threads, warpSize int) (*ir.Kernel, error) {
	k := &ir.Kernel{Func: ir.Func{Name: "warpProbe"}, Block: [3]int{threads, 1, 1}, WarpSize: warpSize}
	b := ir.NewBuilder(&k.Func)
	out, i := b.Param(ir.Ptr), b.Pure(ir.ThreadIndex, ir.U32, 0)
	opposite := b.Op(ir.And, b.Op(ir.Not, i), ir.Const(ir.U32, uint64(warpSize-1)))
	seen := b.Append(&ir.Instr{Op: ir.Shuffle, Args: []*ir.Value{i, opposite}}, ir.U32)[0]
	b.Store(b.Element(out, b.Convert(ir.I64, i), wordBytes), b.Convert(ir.U64, seen))
	b.Return()
	return k, opt.Kernel(k, opt.NoChecks)
}

func (d *device) runProbe(threads int) (seen []byte, err error) {
	code, err := warpProbe(threads, d.info.WarpSize)
	if err != nil {
		return nil, err
	}
	k, err := d.load(code)
	if err != nil {
		return nil, err
	}
	defer d.release(clReleaseKernel, k.handle)
	seen = make([]byte, threads*wordBytes)
	m, err := d.Alloc(len(seen))
	if err != nil {
		return nil, err
	}
	s, err := d.NewStream()
	if err != nil {
		return nil, errors.Join(err, m.Free())
	}
	out := backend.Span{Memory: m, Size: len(seen)}
	_, err = s.Launch(&backend.Launch{Kernel: k, Grid: [3]int{1, 1, 1}, Args: []backend.Arg{{Span: out}}})
	return seen, cmp.Or(err, s.Read(seen, out), s.Wait(), s.Close(), m.Free())
}
