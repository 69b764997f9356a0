package opencl

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A launch holds all that the driver needs, since it may wait in a backlog.
type launch struct {
	kernel  *kernel
	items   [3]uintptr // along each axis of the whole grid
	buffers []uintptr
	words   []uint64
}

func (s *stream) Launch(l *backend.Launch) (backend.Report, error) {
	k, ok := l.Kernel.(*kernel)
	if !ok || k.device != s.device {
		return nil, errors.New("opencl: cannot launch a kernel that another device loaded")
	}
	report, err := s.launch(k, l.Grid, l.Args)
	if err != nil {
		return nil, fmt.Errorf("launching kernel %s: %w", k.ir.Name, err)
	}
	return report, nil
}

func (s *stream) launch(k *kernel, grid [3]int, args []backend.Arg) (backend.Report, error) {
	l, err := k.prepare(grid, args)
	if err != nil || min(grid[0], grid[1], grid[2]) == 0 {
		return nil, prefixed(err)
	}
	enqueue := func() error { return l.enqueue(s.queue) }
	if len(k.ir.Sites) == 0 {
		return nil, s.submit(enqueue)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	buffer, offset, err := s.nextRecord()
	if err != nil {
		return nil, err
	}
	l.buffers, l.words[len(args)] = append(l.buffers, buffer), uint64(offset)
	if err := s.do(enqueue); err != nil {
		return nil, err
	}
	return s.faults.claim(k.ir), nil
}

func (k *kernel) prepare(grid [3]int, args []backend.Arg) (*launch, error) {
	params, limits := k.ir.Body.Params, k.device.info.GridBlocks
	if len(args) != len(params) {
		return nil, fmt.Errorf("got %d flattened arguments, want %d", len(args), len(params))
	}
	l := &launch{kernel: k, buffers: make([]uintptr, 0, k.buffers), words: make([]uint64, k.words)}
	for axis, blocks := range grid {
		if uint(blocks) > uint(limits[axis]) {
			return nil, fmt.Errorf("a grid of %v blocks is not within the limit of %v", grid, limits)
		}
		l.items[axis] = uintptr(blocks) * k.block[axis]
	}
	for i, arg := range args {
		switch {
		case params[i].Type != ir.Ptr:
			l.words[i] = arg.Bits
		case arg.Memory == nil:
			l.buffers = append(l.buffers, 0)
		default:
			buffer, err := k.device.buffer(arg.Span)
			if err != nil {
				return nil, err
			}
			l.buffers, l.words[i] = append(l.buffers, buffer), uint64(arg.Offset)
		}
	}
	return l, nil
}

func (l *launch) enqueue(queue uintptr) error {
	k, d := l.kernel, l.kernel.device
	last, lastSize := unsafe.Pointer(unsafe.SliceData(l.words)), uintptr(k.words*wordBytes)
	if k.wordsInBuffer {
		buffer, err := d.create(clCreateBuffer, d.context, readOnly|copyFromHost, lastSize, uintptr(last))
		if err != nil {
			return err
		}
		defer d.release(clReleaseMemObject, buffer) // the driver keeps it for the launch
		last, lastSize = unsafe.Pointer(&buffer), unsafe.Sizeof(buffer)
	}

	k.arguments.Lock()
	defer k.arguments.Unlock()
	for i := range l.buffers {
		if err := d.call(clSetKernelArg, k.handle, uintptr(i), unsafe.Sizeof(l.buffers[i]), uintptr(unsafe.Pointer(&l.buffers[i]))); err != nil {
			return err
		}
	}
	if err := d.call(clSetKernelArg, k.handle, uintptr(len(l.buffers)), lastSize, uintptr(last)); err != nil {
		return err
	}
	err := d.call(clEnqueueNDRangeKernel, queue, k.handle, 3, 0, uintptr(unsafe.Pointer(&l.items)), uintptr(unsafe.Pointer(&k.block)), 0, 0, 0)
	if err != nil {
		return k.explainRefusal(err)
	}
	return nil
}

// explainRefusal looks up the kernel's largest work-group only now, because a
// driver may launch larger ones than it states.
func (k *kernel) explainRefusal(err error) error {
	code, threads := statusOf(err), k.block[0]*k.block[1]*k.block[2]
	most := scalar[uintptr](k.device.query(clGetKernelWorkGroupInfo, k.handle, k.device.id), kernelWorkGroupSize)
	switch {
	case (code == invalidWorkGroupSize || code == outOfResources) && most > 0 && threads > most:
		return fmt.Errorf("%s has room for %d of this kernel's threads in a block, and not for %d (%w); use smaller blocks", k.device.info.Name, most, threads, err)
	case code == invalidWorkGroupSize || code == invalidWorkItemSize:
		return fmt.Errorf("%s refuses a block of %v threads (%w); use smaller or flatter blocks", k.device.info.Name, k.block, err)
	}
	return err
}
