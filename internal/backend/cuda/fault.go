//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// slabRecords is how many fault records are allocated at once, since locking
// pages is slow. It covers more launches than the driver queues in one stream.
const slabRecords = 2048

// A faultSlot is the fault record of one launch at a time. The record lies in
// host memory that the GPU can write, so a launch that does not fault costs no
// copy in either direction.
type faultSlot struct {
	device  *device
	record  *ir.FaultRecord
	address uintptr        // of the record, for the GPU
	report  backend.Report // collect, bound once so that launches allocate nothing
	kernel  *ir.Kernel
}

func (d *device) takeFaultSlot(k *ir.Kernel) (*faultSlot, error) {
	for {
		if slot, ok := d.faultSlots.take(); ok {
			slot.kernel = k
			return slot, nil
		}
		if err := d.addFaultSlab(); err != nil {
			return nil, err
		}
	}
}

func (d *device) addFaultSlab() error {
	var records *[slabRecords]ir.FaultRecord
	var address uintptr
	if err := d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&records)), unsafe.Sizeof(*records), hostAllocMapped); err != nil {
		return err
	}
	if err := d.call(cuMemHostGetDevicePointer, uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(records)), 0); err != nil {
		return err
	}
	clear(records[:])
	slots := make([]faultSlot, slabRecords)
	for i := range slots {
		slot := &slots[i]
		*slot = faultSlot{device: d, record: &records[i], address: address, report: slot.collect}
		d.faultSlots.put(slot)
		address += unsafe.Sizeof(records[i])
	}
	return nil
}

// collect reads the record of a complete launch, and recycles the slot.
func (s *faultSlot) collect() error {
	defer s.device.faultSlots.put(s)
	record := *s.record
	if record.Site == 0 {
		return nil
	}
	*s.record = ir.FaultRecord{}
	if int(record.Site) > len(s.kernel.Sites) {
		return &ir.Fault{Kernel: s.kernel.Name, Message: "its fault record was overwritten by an unchecked store"}
	}
	return s.kernel.Fault(int(record.Site)-1, record.X, record.Y)
}
