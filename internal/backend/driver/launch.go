package driver

import (
	"fmt"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

// A launchFrame is what LaunchKernel reads, and is done with when it returns.
// Each stream has one on the heap, where it stays put, so that a launch
// allocates nothing.
type launchFrame struct {
	words [maxWords]uint64 // the kernel's parameters
	size  uintptr          // of those in use, in bytes
	extra [5]uintptr
	list  []*uint64 // their addresses, for a kernel that lists them
	args  [11]uintptr
}

// maxWords fills the 4 KiB that every driver allows for parameters.
const maxWords = 512

// parameters returns the launch option that passes the first words as one
// block, which the driver takes faster than a list of their addresses.
func (f *launchFrame) parameters(words int, end uintptr) uintptr {
	if words == 0 {
		return 0
	}
	f.size = uintptr(8 * words)
	f.extra = [...]uintptr{paramBuffer, uintptr(unsafe.Pointer(&f.words)), paramBufferSize, uintptr(unsafe.Pointer(&f.size)), end}
	return uintptr(unsafe.Pointer(&f.extra))
}

func (s *stream) Launch(l *backend.Launch) (backend.Report, error) {
	k, err := s.device.own(l.Kernel)
	if err != nil {
		return nil, err
	}
	report, err := s.launch(k, l.Grid, l.Args)
	if err != nil {
		return nil, fmt.Errorf("launching kernel %s: %w", k.ir.Name, err)
	}
	return report, nil
}

func (s *stream) launch(k *kernel, grid [3]int, args []backend.Arg) (backend.Report, error) {
	d, frame, block := s.device, &s.frame, k.block
	if err := k.checkGrid(grid); err != nil {
		return nil, err
	}
	if min(grid[0], grid[1], grid[2]) == 0 {
		return nil, nil
	}
	if err := k.setParameters(frame.words[:], args); err != nil {
		return nil, err
	}
	frame.args = [...]uintptr{
		k.handle,
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		uintptr(k.SharedBytes),
		s.handle,
		0, // no list of parameters
		frame.parameters(len(args)+min(len(k.ir.Sites), 1), d.driver.api.EndOfOptions),
	}
	if k.Leading != nil || k.starts != nil { // only the driver knows where in a block it would put those
		var err error
		if frame.list, err = k.listParameters(frame.words[:len(args)+1]); err != nil {
			return nil, err
		}
		frame.args[9], frame.args[10] = uintptr(unsafe.Pointer(&frame.list[0])), 0
	}
	if len(k.ir.Sites) == 0 {
		return nil, d.launch(frame)
	}

	slot, err := d.takeFaultSlot(k.ir)
	if err != nil {
		return nil, err
	}
	frame.words[len(args)] = uint64(slot.address)
	if err := d.launch(frame); err != nil {
		d.faultSlots.Put(slot)
		return nil, err
	}
	return slot.report, nil
}

// launch tries first without setting the context, which the thread nearly always
// has already, and which would add a twentieth to a small operation. A launch
// that the driver refuses has no effect, and is made again in the usual way.
func (d *Device) launch(frame *launchFrame) error {
	if d.driver.api.RefusesStrayLaunches && d.loss.Err() == nil && d.driver.Invoke(LaunchKernel, frame.args[:]...) == Success {
		return nil
	}
	return d.Call(LaunchKernel, frame.args[:]...)
}

func (d *Device) own(loaded backend.Kernel) (*kernel, error) {
	k, ok := loaded.(*kernel)
	if !ok || k.device != d {
		return nil, d.errorf("cannot launch a kernel that another device loaded")
	}
	return k, nil
}

func (k *kernel) checkGrid(grid [3]int) error {
	for axis, blocks := range grid {
		// The driver would see only the low 32 bits.
		if uint(blocks) > uint(k.maxGrid[axis]) {
			return k.device.errorf("a grid of %v blocks is not within the limit of %v for blocks of %v", grid, k.maxGrid, k.block)
		}
	}
	return nil
}

// setParameters fills in words, and checks that a driver has room for one more.
func (k *kernel) setParameters(words []uint64, args []backend.Arg) error {
	if want := len(k.ir.Body.Params); len(args) != want {
		return k.device.errorf("got %d flattened arguments, want %d", len(args), want)
	}
	if len(args) >= maxWords {
		return k.device.errorf("got %d flattened arguments, and the limit is %d", len(args), maxWords-1)
	}
	for i := range args {
		word := args[i].Bits
		if args[i].Memory != nil {
			address, err := k.device.address(args[i].Span)
			if err != nil {
				return err
			}
			word = uint64(address)
		}
		words[i] = word
	}
	return nil
}

// listParameters returns the address of each parameter. The list is never empty.
func (k *kernel) listParameters(words []uint64) (list []*uint64, err error) {
	if k.starts != nil {
		for _, start := range k.starts {
			list = append(list, &words[start])
		}
		return append(list, nil), nil
	}
	if k.Leading != nil {
		list, err = k.Leading(words)
	}
	for i := range words {
		list = append(list, &words[i])
	}
	return append(list, nil), err
}
