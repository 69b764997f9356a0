package opencl

import (
	"fmt"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dylib"
)

// wordBytes is the size of a word, and the most that a buffer takes as a parameter.
const wordBytes = 8

// A kernel stays loaded until the process ends.
type kernel struct {
	device *device
	ir     *ir.Kernel
	block  [3]uintptr

	buffers, words int // among its parameters
	wordsInBuffer  bool

	// The arguments belong to the handle, from when they are set until the launch.
	arguments sync.Mutex
	handle    uintptr
}

func (d *device) Load(p backend.Program) (backend.Kernel, error) {
	err := d.verifyWarps(p.IR)
	var k *kernel
	if err == nil {
		k, err = d.load(p.IR)
	}
	if err != nil {
		return nil, fmt.Errorf("opencl: loading kernel %s for %s: %w", p.IR.Name, d.info.Name, err)
	}
	return k, nil
}

func (d *device) load(code *ir.Kernel) (*kernel, error) {
	k, err := d.layOut(code)
	if err != nil {
		return nil, err
	}
	abilities := d.abilities
	abilities.WordsInBuffer = k.wordsInBuffer
	source, err := cfamily.OpenCL(code, abilities)
	if err != nil {
		return nil, err
	}
	return k, k.instantiate(source)
}

// layOut returns a kernel that knows its parameters, and has no code yet.
func (d *device) layOut(code *ir.Kernel) (*kernel, error) {
	record := min(len(code.Sites), 1)
	k := &kernel{device: d, ir: code, buffers: record, words: len(code.Body.Params) + 1}
	for _, p := range code.Body.Params {
		if p.Type == ir.Ptr {
			k.buffers++
		}
	}
	room := d.parameterBytes / wordBytes
	if k.buffers >= room {
		return nil, fmt.Errorf("it takes %d slices, and the device allows %d; pass fewer and longer ones", k.buffers-record, room-1-record)
	}
	k.wordsInBuffer = k.buffers+k.words > room
	return k, nil
}

func (k *kernel) instantiate(source cfamily.Source) (err error) {
	d := k.device
	if source.SharedBytes > d.info.SharedBytes {
		return fmt.Errorf("a block needs %d bytes of shared memory, some of them for its barriers and warp operations, and the device allows %d",
			source.SharedBytes, d.info.SharedBytes)
	}
	for axis, threads := range source.Block {
		k.block[axis] = uintptr(threads)
	}
	defer dylib.GuardSignals()()
	k.handle, err = d.compile(source)
	return err
}
