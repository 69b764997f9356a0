package driver

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// SlabRecords is how many fault records are allocated at once, since locking
// pages is slow. It covers more launches than the driver queues in one stream.
const SlabRecords = 2048

// A faultSlot is the fault record of one launch at a time. The record lies in
// host memory that the GPU can write, so a launch that does not fault costs no
// copy in either direction.
type faultSlot struct {
	device  *Device
	record  *ir.FaultRecord
	address uintptr        // of the record, for the GPU
	report  backend.Report // collect, bound once so that launches allocate nothing
	kernel  *ir.Kernel
}

func (d *Device) takeFaultSlot(k *ir.Kernel) (*faultSlot, error) {
	for {
		if slot, ok := d.faultSlots.Take(); ok {
			slot.kernel = k
			return slot, nil
		}
		if err := d.addFaultSlab(); err != nil {
			return nil, err
		}
	}
}

func (d *Device) addFaultSlab() error {
	var records *[SlabRecords]ir.FaultRecord
	var address uintptr
	if err := d.Call(HostAlloc, uintptr(unsafe.Pointer(&records)), unsafe.Sizeof(*records), d.driver.api.FaultMemory); err != nil {
		return err
	}
	if err := d.Call(HostAddress, uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(records)), 0); err != nil {
		return err
	}
	clear(records[:])
	slots := make([]faultSlot, SlabRecords)
	for i := range slots {
		slot := &slots[i]
		*slot = faultSlot{device: d, record: &records[i], address: address, report: slot.collect}
		d.faultSlots.Put(slot)
		address += unsafe.Sizeof(records[i])
	}
	return nil
}

// collect reads the record of a complete launch, and recycles the slot.
func (s *faultSlot) collect() error {
	defer s.device.faultSlots.Put(s)
	return Collect(s.record, s.kernel)
}

// Collect returns the fault in the record of a complete launch, if there is one,
// and clears the record.
func Collect(record *ir.FaultRecord, k *ir.Kernel) error {
	found := *record
	if found.Site == 0 {
		return nil
	}
	*record = ir.FaultRecord{}
	if int(found.Site) > len(k.Sites) {
		return &ir.Fault{Kernel: k.Name, Message: "its fault record was overwritten by an unchecked store"}
	}
	return k.Fault(int(found.Site)-1, found.X, found.Y)
}
