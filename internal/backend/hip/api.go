package hip

import (
	"math"
	"sync"

	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/dylib"
)

// The functions that only this backend calls.
const (
	hipGetErrorName = driver.FirstOwn + iota
	hipGetErrorString
	hipGetDeviceCount
	hipDeviceGetName
	hipDeviceGetAttribute
	hipDeviceTotalMem
	hipModuleLoadData
)

// The part of hip_runtime_api.h that we use. Every ROCm since 5.0 has all of it,
// except perhaps the graphs and hipPointerGetAttribute.
var symbols = []string{
	hipGetErrorName:   "hipGetErrorName",
	hipGetErrorString: "hipGetErrorString",

	hipGetDeviceCount:     "hipGetDeviceCount",
	hipDeviceGetName:      "hipDeviceGetName",
	hipDeviceGetAttribute: "hipDeviceGetAttribute",
	hipDeviceTotalMem:     "hipDeviceTotalMem",
	driver.SetCurrent:     "hipSetDevice",

	driver.MemAlloc:       "hipMalloc",
	driver.MemFree:        "hipFree",
	driver.HostAlloc:      "hipHostMalloc",
	driver.HostAddress:    "hipHostGetDevicePointer",
	driver.HostRegister:   "hipHostRegister",
	driver.HostUnregister: "hipHostUnregister",
	driver.CopyToDevice:   "hipMemcpyHtoDAsync",
	driver.CopyToHost:     "hipMemcpyDtoHAsync",
	driver.CopyOnDevice:   "hipMemcpyDtoDAsync",
	driver.SetBytes:       "hipMemsetD8Async",

	hipModuleLoadData:        "hipModuleLoadData",
	driver.ModuleGetFunction: "hipModuleGetFunction",
	driver.ModuleUnload:      "hipModuleUnload",
	driver.LaunchKernel:      "hipModuleLaunchKernel",
	driver.LaunchHostFunc:    "hipStreamAddCallback", // 5.2 has no hipLaunchHostFunc

	driver.StreamCreate:      "hipStreamCreateWithFlags",
	driver.StreamWaitEvent:   "hipStreamWaitEvent",
	driver.StreamSynchronize: "hipStreamSynchronize",
	driver.StreamDestroy:     "hipStreamDestroy",

	driver.EventCreate:      "hipEventCreateWithFlags",
	driver.EventRecord:      "hipEventRecord",
	driver.EventQuery:       "hipEventQuery",
	driver.EventSynchronize: "hipEventSynchronize",
	driver.EventElapsedTime: "hipEventElapsedTime",

	driver.GraphCreate:      "hipGraphCreate",
	driver.GraphAddKernel:   "hipGraphAddKernelNode",
	driver.GraphAddCopy:     "hipGraphAddMemcpyNode1D",
	driver.GraphAddSet:      "hipGraphAddMemsetNode",
	driver.GraphInstantiate: "hipGraphInstantiateWithFlags",
	driver.GraphLaunch:      "hipGraphLaunch",
	driver.GraphDestroy:     "hipGraphDestroy",
	driver.GraphExecDestroy: "hipGraphExecDestroy",

	driver.PointerAttribute: "hipPointerGetAttribute",
}

var api = driver.API{
	Backend: "hip",
	Symbols: symbols,
	Describe: func(d *driver.Driver, code driver.Result) (name, meaning string) {
		return dylib.StringAt(d.Raw(hipGetErrorName, uintptr(code))), dylib.StringAt(d.Raw(hipGetErrorString, uintptr(code)))
	},
	Callback: sync.OnceValue(func() uintptr {
		// The stream and its status come first.
		return dylib.Callback(func(_, _, id uintptr) uintptr { return driver.RunHostCall(id) })
	}),
	AddNode: addNode,

	Sticky: sticky,
	// ROCm 7 reports a trap as a launch failure, and a want of scratch memory as an
	// unknown error. Earlier versions end the process.
	RepeatsFaults: true,
	// Coherent memory bypasses the GPU's caches, so any wait shows us its stores,
	// and it never sees a stale record. The price is that an atomic there needs PCIe
	// atomics, which a slot or a virtual machine may lack. So the emitted code also
	// stores the site plainly, and at worst mixes two threads' operands.
	FaultMemory:  hostMapped | hostCoherent,
	EndOfOptions: paramEnd,
	// A dispatch counts threads, in 32 bits, and the runtime may truncate a product.
	GridThreads: math.MaxUint32,
	// ROCm's hipEventQuery and hipEventSynchronize read the event's stream, and may
	// write to it, even if it has been freed.
	EventsNeedStreams: true,
}

// Each constant below ends in its name in AMD's headers, which a test checks it against.
const (
	deviceToDevice = 3          // hipMemcpyDeviceToDevice
	hostMapped     = 2          // hipHostMallocMapped
	hostCoherent   = 0x40000000 // hipHostMallocCoherent
	paramEnd       = 3          // HIP_LAUNCH_PARAM_END
)

// Unlike CUDA's, HIP's "launch failure" is also how it refuses a launch.
var sticky = []driver.Result{
	214, // hipErrorECCNotCorrectable
	700, // hipErrorIllegalAddress
	702, // hipErrorLaunchTimeOut
	710, // hipErrorAssert
}

var rocmAttributes = figures{
	integrated:  16, // hipDeviceAttributeIntegrated
	unitThreads: 57, // hipDeviceAttributeMaxThreadsPerMultiProcessor
	units:       63, // hipDeviceAttributeMultiprocessorCount
	sharedBytes: 74, // hipDeviceAttributeMaxSharedMemoryPerBlock
	warpSize:    87, // hipDeviceAttributeWarpSize
}

// These are as users of DTK 26.04 report them. Other versions may differ.
var dtkAttributes = figures{sharedBytes: 25, warpSize: 27, units: 32, unitThreads: 35, integrated: 42}

// Offsets within hipDeviceProp_t as it was until ROCm 6, which DTK has kept.
const memoryOffset = 256

var legacyOffsets = figures{sharedBytes: 264, warpSize: 276, units: 336, unitThreads: 344, integrated: 652}
