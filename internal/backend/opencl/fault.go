package opencl

import (
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

const (
	slabRecords = 512
	recordBytes = int(unsafe.Sizeof(ir.FaultRecord{}))
	slabBytes   = slabRecords * recordBytes
)

// A faultSlab holds the fault records of consecutive launches of one stream.
type faultSlab struct {
	device *device
	buffer uintptr
	// copies lies in the driver's own host memory, since a read into any other
	// may wait for the device.
	copies *[slabRecords]ir.FaultRecord
	users  atomic.Int32 // a stream, and the reports yet to be called
}

func (d *device) takeFaultSlab() (*faultSlab, error) {
	if slab, ok := d.faultSlabs.Take(); ok {
		return slab, nil
	}
	host, err := d.create(clCreateBuffer, d.context, readWrite|inHostMemory, uintptr(slabBytes), 0)
	if err != nil {
		return nil, err
	}
	slab := &faultSlab{device: d}
	address, err := d.create(clEnqueueMapBuffer, d.chores, host, blocking, mapRead|mapWrite, 0, uintptr(slabBytes), 0, 0, 0)
	if err == nil {
		slab.buffer, err = d.create(clCreateBuffer, d.context, readWrite, uintptr(slabBytes), 0)
	}
	if err != nil {
		d.release(clReleaseMemObject, host)
		return nil, err
	}
	slab.copies = *(**[slabRecords]ir.FaultRecord)(unsafe.Pointer(&address))
	return slab, nil
}

func (slab *faultSlab) release() {
	if slab.users.Add(-1) == 0 {
		slab.device.faultSlabs.Put(slab)
	}
}

// A faultCursor is a stream's place in its slab.
type faultCursor struct {
	slab          *faultSlab
	fetched, used int
}

func (c *faultCursor) leave() {
	if c.slab != nil {
		c.slab.release()
	}
	*c = faultCursor{}
}

// nextRecord returns the place of a zeroed record, which is the next launch's
// once it calls claim. The caller holds s.mu.
func (s *stream) nextRecord() (buffer uintptr, offset int, err error) {
	if c := &s.faults; c.slab == nil || c.used == slabRecords {
		err = s.replaceSlab()
	}
	if err != nil {
		return 0, 0, err
	}
	return s.faults.slab.buffer, s.faults.used * recordBytes, nil
}

func (s *stream) replaceSlab() error {
	if err := s.fetchFaults(); err != nil {
		return err
	}
	s.faults.leave()
	slab, err := s.device.takeFaultSlab()
	if err != nil {
		return prefixed(err)
	}
	slab.users.Store(1)
	s.faults.slab = slab
	if err = s.do(func() error { return s.device.zero(s.queue, slab.buffer, 0, slabBytes) }); err != nil {
		s.faults.leave()
	}
	return err
}

func (c *faultCursor) claim(k *ir.Kernel) backend.Report {
	slab, record := c.slab, &c.slab.copies[c.used]
	c.used++
	slab.users.Add(1)
	return func() error {
		defer slab.release()
		return driver.Collect(record, k)
	}
}

// fetchFaults copies to the host the records of the launches since it last did.
// It precedes all that can show those launches to be complete, so one copy
// serves any number of them. The caller holds s.mu.
func (s *stream) fetchFaults() error {
	c := s.faults
	if c.fetched == c.used {
		return nil
	}
	err := s.do(func() error {
		return s.device.call(clEnqueueReadBuffer, s.queue, c.slab.buffer, nonBlocking, uintptr(c.fetched*recordBytes),
			uintptr((c.used-c.fetched)*recordBytes), uintptr(unsafe.Pointer(&c.slab.copies[c.fetched])), 0, 0, 0)
	})
	if err == nil {
		s.faults.fetched = c.used
	}
	return err
}
