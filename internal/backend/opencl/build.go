package opencl

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/dylib"
)

// compile returns a kernel's handle. A cached binary that the driver rejects is
// built again, and replaced.
func (d *device) compile(source cfamily.Source) (uintptr, error) {
	key := d.keyOf(source)
	if binary := d.cache.Get(key); len(binary) > 0 {
		if program, err := d.programOf(clCreateProgramWithBinary, binary); err == nil {
			defer d.release(clReleaseProgram, program)
			if handle, err := d.build(program, source.Entry); err == nil {
				return handle, nil
			}
		}
	}
	program, err := d.programOf(clCreateProgramWithSource, []byte(source.Text))
	if err != nil {
		return 0, err
	}
	defer d.release(clReleaseProgram, program) // the kernel keeps it
	handle, err := d.build(program, source.Entry)
	if err == nil && d.cache != nil {
		if binary := d.binaryOf(program); binary != nil {
			d.cache.Put(key, binary)
		}
	}
	return handle, err
}

func (d *device) keyOf(source cfamily.Source) cache.Key {
	return cache.KeyOf("opencl", d.identity, d.abilities.Options(), source.Text)
}

func (d *device) programOf(f function, data []byte) (uintptr, error) {
	var pinner runtime.Pinner // the address travels inside an array
	defer pinner.Unpin()
	start, size := unsafe.SliceData(data), uintptr(len(data))
	pinner.Pin(start)
	if f == clCreateProgramWithSource {
		return d.create(f, d.context, 1, uintptr(unsafe.Pointer(&start)), uintptr(unsafe.Pointer(&size)))
	}
	return d.create(f, d.context, 1, uintptr(unsafe.Pointer(&d.id)), uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&start)), 0)
}

func (d *device) build(program uintptr, entry string) (uintptr, error) {
	err := d.call(clBuildProgram, program, 1, uintptr(unsafe.Pointer(&d.id)), uintptr(unsafe.Pointer(dylib.CString(d.abilities.Options()))), 0, 0)
	if err != nil {
		if log := d.query(clGetProgramBuildInfo, program, d.id).text(buildLog); log != "" {
			err = fmt.Errorf("%w\n%s", err, log)
		}
		return 0, err
	}
	return d.create(clCreateKernel, program, uintptr(unsafe.Pointer(dylib.CString(entry))))
}

// binaryOf returns nil if the driver has no binary to give.
func (d *device) binaryOf(program uintptr) []byte {
	q := d.query(clGetProgramInfo, program)
	size := scalar[uintptr](q, binarySizes)
	if q.err != nil || size == 0 {
		return nil
	}
	binary := make([]byte, size)
	start := &binary[0]
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(start)
	if q.get(binaries, unsafe.Sizeof(start), uintptr(unsafe.Pointer(&start)), 0); q.err != nil {
		return nil
	}
	return binary
}
