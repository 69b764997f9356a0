//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

// A function is an entry point of the driver, as an index into symbols.
type function int

var symbols []string

func declare(symbol string) function {
	symbols = append(symbols, symbol)
	return function(len(symbols) - 1)
}

// The part of cuda.h that we use. Every driver since CUDA 10 has all of it.
var (
	cuInit             = declare("cuInit")
	cuDriverGetVersion = declare("cuDriverGetVersion")
	cuGetErrorName     = declare("cuGetErrorName")
	cuGetErrorString   = declare("cuGetErrorString")

	cuDeviceGetCount         = declare("cuDeviceGetCount")
	cuDeviceGet              = declare("cuDeviceGet")
	cuDeviceGetName          = declare("cuDeviceGetName")
	cuDeviceGetAttribute     = declare("cuDeviceGetAttribute")
	cuDeviceTotalMem         = declare("cuDeviceTotalMem_v2")
	cuDevicePrimaryCtxRetain = declare("cuDevicePrimaryCtxRetain")
	cuCtxSetCurrent          = declare("cuCtxSetCurrent")

	cuMemAlloc                = declare("cuMemAlloc_v2")
	cuMemFree                 = declare("cuMemFree_v2")
	cuMemHostAlloc            = declare("cuMemHostAlloc")
	cuMemHostGetDevicePointer = declare("cuMemHostGetDevicePointer_v2")
	cuMemHostRegister         = declare("cuMemHostRegister_v2")
	cuMemHostUnregister       = declare("cuMemHostUnregister")
	cuMemcpyHtoDAsync         = declare("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync         = declare("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync         = declare("cuMemcpyDtoDAsync_v2")
	cuMemsetD8Async           = declare("cuMemsetD8Async")

	cuModuleLoadDataEx  = declare("cuModuleLoadDataEx")
	cuModuleGetFunction = declare("cuModuleGetFunction")
	cuModuleUnload      = declare("cuModuleUnload")
	cuLaunchKernel      = declare("cuLaunchKernel")
	cuLaunchHostFunc    = declare("cuLaunchHostFunc")

	cuStreamCreate      = declare("cuStreamCreate")
	cuStreamWaitEvent   = declare("cuStreamWaitEvent")
	cuStreamSynchronize = declare("cuStreamSynchronize")
	cuStreamDestroy     = declare("cuStreamDestroy_v2")

	cuEventCreate      = declare("cuEventCreate")
	cuEventRecord      = declare("cuEventRecord")
	cuEventQuery       = declare("cuEventQuery")
	cuEventSynchronize = declare("cuEventSynchronize")
	cuEventElapsedTime = declare("cuEventElapsedTime") // the same signature as _v2, which needs CUDA 12.8
)

// A result is a CUresult.
type result uint32

// Each constant below ends in its name in cuda.h, which a test checks it against.
const (
	success           result = 0   // CUDA_SUCCESS
	outOfMemory       result = 2   // CUDA_ERROR_OUT_OF_MEMORY
	stubLibrary       result = 34  // CUDA_ERROR_STUB_LIBRARY
	deviceUnavailable result = 46  // CUDA_ERROR_DEVICE_UNAVAILABLE
	noDevice          result = 100 // CUDA_ERROR_NO_DEVICE
	noCompiler        result = 221 // CUDA_ERROR_JIT_COMPILER_NOT_FOUND
	ptxTooNew         result = 222 // CUDA_ERROR_UNSUPPORTED_PTX_VERSION
	notReady          result = 600 // CUDA_ERROR_NOT_READY
	systemNotReady    result = 802 // CUDA_ERROR_SYSTEM_NOT_READY
	driverMismatch    result = 803 // CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
	compatUnsupported result = 804 // CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
)

// After one of these results, a context is unusable until the process ends.
var sticky = []result{
	214, // CUDA_ERROR_ECC_UNCORRECTABLE
	226, // CUDA_ERROR_CONTAINED
	700, // CUDA_ERROR_ILLEGAL_ADDRESS
	702, // CUDA_ERROR_LAUNCH_TIMEOUT
	710, // CUDA_ERROR_ASSERT
	714, // CUDA_ERROR_HARDWARE_STACK_ERROR
	715, // CUDA_ERROR_ILLEGAL_INSTRUCTION
	716, // CUDA_ERROR_MISALIGNED_ADDRESS
	717, // CUDA_ERROR_INVALID_ADDRESS_SPACE
	718, // CUDA_ERROR_INVALID_PC
	719, // CUDA_ERROR_LAUNCH_FAILED
	721, // CUDA_ERROR_TENSOR_MEMORY_LEAK
	810, // CUDA_ERROR_MPS_CLIENT_TERMINATED
	911, // CUDA_ERROR_EXTERNAL_DEVICE
}

// Attributes of a device.
const (
	maxBlockThreads = 1  // CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK
	maxGridX        = 5  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X
	maxGridY        = 6  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y
	maxGridZ        = 7  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z
	maxSharedBytes  = 8  // CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
	warpSize        = 10 // CU_DEVICE_ATTRIBUTE_WARP_SIZE
	multiprocessors = 16 // CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
	maxUnitThreads  = 39 // CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR
	capabilityMajor = 75 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
	capabilityMinor = 76 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
)

// Flags and options.
const (
	streamNonBlocking = 1 // CU_STREAM_NON_BLOCKING
	eventTimed        = 0 // CU_EVENT_DEFAULT
	eventUntimed      = 2 // CU_EVENT_DISABLE_TIMING
	hostAllocMapped   = 2 // CU_MEMHOSTALLOC_DEVICEMAP
	registerPortable  = 1 // CU_MEMHOSTREGISTER_PORTABLE
	jitErrorLog       = 5 // CU_JIT_ERROR_LOG_BUFFER
	jitErrorLogSize   = 6 // CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
	paramEnd          = 0 // CU_LAUNCH_PARAM_END_AS_INT
	paramBuffer       = 1 // CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT
	paramBufferSize   = 2 // CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT
)
