// Package driver is what backends share. Most of it is a device, with its
// memory, streams, events and launches, over a driver whose C interface is shaped
// like CUDA's, as HIP's is. Such a backend adds its [API], and lists devices and
// loads kernels itself.
//
// Every parameter of a kernel is one 64-bit word. A kernel that can fault takes
// one more: the address of an [ir.FaultRecord] in host memory.
//
// Three of the drivers' rules show through [backend.Stream]. A copy to or from
// memory that is not pinned may wait for earlier work before it returns. A
// function passed to Call must not use the device, nor wait for another
// stream's Call. And once the context is lost, queued Calls never run.
package driver

// An API is all that differs between drivers once a kernel is loaded.
type API struct {
	Backend string   // which starts every error
	Symbols []string // indexed by Function
	// Describe returns the name of a result and its meaning, or "" for either.
	Describe func(d *Driver, code Result) (name, meaning string)
	// Callback returns the C function for LaunchHostFunc. It calls [RunHostCall].
	Callback func() uintptr
	// AddNode gives a node to GraphAddKernel, GraphAddCopy or GraphAddSet.
	AddNode func(chain *Chain, n Node) error

	// NoMemory stands for OutOfMemory in a library with results of its own, which is
	// bound as a driver is, and needs only Symbols and Describe besides.
	NoMemory Result

	Sticky       []Result // after one of these, a device is unusable until the process ends
	FaultMemory  uintptr  // HostAlloc's flags for memory that the GPU writes and we read
	EndOfOptions uintptr  // what ends LaunchKernel's list of options
	// GridThreads is the most threads along an axis of a grid, if there is a limit.
	GridThreads uint32
	// RefusesStrayLaunches says that a launch in the wrong context fails cleanly.
	RefusesStrayLaunches bool
	// RepeatsFaults says that after a fault every function, SetCurrent included, gives its
	// result. That tells a fault from a refusal, where the two have the same one.
	RepeatsFaults bool
	// EventsNeedStreams says that an event cannot be used once the stream in which
	// it was recorded is destroyed. Streams are then recycled instead.
	EventsNeedStreams bool
}

// A Function is an entry point of a driver.
type Function int

// The functions that every driver has, with the same parameters.
const (
	SetCurrent Function = iota // chooses the thread's context or device

	MemAlloc
	MemFree
	HostAlloc
	HostAddress
	HostRegister
	HostUnregister
	CopyToDevice
	CopyToHost
	CopyOnDevice
	SetBytes

	ModuleGetFunction
	ModuleUnload
	LaunchKernel
	LaunchHostFunc

	StreamCreate
	StreamWaitEvent
	StreamSynchronize
	StreamDestroy

	EventCreate
	EventRecord
	EventQuery
	EventSynchronize
	EventElapsedTime

	// A driver may lack those from here on. The three that add a node differ in
	// their last parameters.
	GraphCreate
	GraphAddKernel
	GraphAddCopy
	GraphAddSet
	GraphInstantiate
	GraphLaunch
	GraphDestroy
	GraphExecDestroy
	GraphAddEdges // of a kind other than the plain one

	PointerAttribute
	FuncSetAttribute
	FuncParamInfo
	EncodeTensorMap

	// FirstOwn is where a backend starts to number the functions that only it calls.
	FirstOwn
)

func (f Function) optional() bool { return GraphCreate <= f && f < FirstOwn }

// A Result is what every function returns.
type Result uint32

// Each constant below ends in its names in the drivers' headers, which tests
// check it against.
const (
	Success     Result = 0   // CUDA_SUCCESS hipSuccess
	OutOfMemory Result = 2   // CUDA_ERROR_OUT_OF_MEMORY hipErrorOutOfMemory
	NoDevice    Result = 100 // CUDA_ERROR_NO_DEVICE hipErrorNoDevice
	notReady    Result = 600 // CUDA_ERROR_NOT_READY hipErrorNotReady
)

// Flags and options.
const (
	streamNonBlocking = 1 // CU_STREAM_NON_BLOCKING hipStreamNonBlocking
	eventTimed        = 0 // CU_EVENT_DEFAULT hipEventDefault
	eventUntimed      = 2 // CU_EVENT_DISABLE_TIMING hipEventDisableTiming
	registerPortable  = 1 // CU_MEMHOSTREGISTER_PORTABLE hipHostRegisterPortable
	pointerOrdinal    = 9 // CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL
	paramBuffer       = 1 // CU_LAUNCH_PARAM_BUFFER_POINTER HIP_LAUNCH_PARAM_BUFFER_POINTER
	paramBufferSize   = 2 // CU_LAUNCH_PARAM_BUFFER_SIZE HIP_LAUNCH_PARAM_BUFFER_SIZE
)
