package opencl

// A function is an entry point of the loader, as an index into symbols.
type function int

var symbols []string

func declare(symbol string) function {
	symbols = append(symbols, symbol)
	return function(len(symbols) - 1)
}

// The part of cl.h that we use.
var (
	clGetPlatformIDs  = declare("clGetPlatformIDs")
	clGetPlatformInfo = declare("clGetPlatformInfo")
	clGetDeviceIDs    = declare("clGetDeviceIDs")
	clGetDeviceInfo   = declare("clGetDeviceInfo")
	clCreateContext   = declare("clCreateContext")

	clCreateBuffer       = declare("clCreateBuffer")
	clReleaseMemObject   = declare("clReleaseMemObject")
	clEnqueueMapBuffer   = declare("clEnqueueMapBuffer")
	clEnqueueWriteBuffer = declare("clEnqueueWriteBuffer")
	clEnqueueReadBuffer  = declare("clEnqueueReadBuffer")
	clEnqueueCopyBuffer  = declare("clEnqueueCopyBuffer")
	clEnqueueFillBuffer  = declare("clEnqueueFillBuffer")

	clCreateProgramWithSource = declare("clCreateProgramWithSource")
	clCreateProgramWithBinary = declare("clCreateProgramWithBinary")
	clBuildProgram            = declare("clBuildProgram")
	clGetProgramInfo          = declare("clGetProgramInfo")
	clGetProgramBuildInfo     = declare("clGetProgramBuildInfo")
	clReleaseProgram          = declare("clReleaseProgram")
	clCreateKernel            = declare("clCreateKernel")
	clReleaseKernel           = declare("clReleaseKernel")
	clGetKernelWorkGroupInfo  = declare("clGetKernelWorkGroupInfo")
	clSetKernelArg            = declare("clSetKernelArg")
	clEnqueueNDRangeKernel    = declare("clEnqueueNDRangeKernel")

	clCreateCommandQueue  = declare("clCreateCommandQueue")
	clReleaseCommandQueue = declare("clReleaseCommandQueue")
	clFlush               = declare("clFlush")
	clFinish              = declare("clFinish")

	clEnqueueMarkerWithWaitList  = declare("clEnqueueMarkerWithWaitList")
	clEnqueueBarrierWithWaitList = declare("clEnqueueBarrierWithWaitList")
	clWaitForEvents              = declare("clWaitForEvents")
	clGetEventInfo               = declare("clGetEventInfo")
	clGetEventProfilingInfo      = declare("clGetEventProfilingInfo")
	clReleaseEvent               = declare("clReleaseEvent")
)

// A status is an error code, or the state of a command.
type status int32

// Each constant below ends in its name in the headers, which a test checks it against.
const (
	success              status = 0     // CL_SUCCESS
	complete             status = 0     // CL_COMPLETE
	deviceNotFound       status = -1    // CL_DEVICE_NOT_FOUND
	allocationFailure    status = -4    // CL_MEM_OBJECT_ALLOCATION_FAILURE
	outOfResources       status = -5    // CL_OUT_OF_RESOURCES
	outOfHostMemory      status = -6    // CL_OUT_OF_HOST_MEMORY
	invalidWorkGroupSize status = -54   // CL_INVALID_WORK_GROUP_SIZE
	invalidWorkItemSize  status = -55   // CL_INVALID_WORK_ITEM_SIZE
	invalidBufferSize    status = -61   // CL_INVALID_BUFFER_SIZE
	platformNotFound     status = -1001 // CL_PLATFORM_NOT_FOUND_KHR
)

// statusNames holds the codes that our calls can get. OpenCL has no function to name them.
var statusNames = map[status]string{
	-1: "CL_DEVICE_NOT_FOUND", -2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE",
	-4: "CL_MEM_OBJECT_ALLOCATION_FAILURE", -5: "CL_OUT_OF_RESOURCES", -6: "CL_OUT_OF_HOST_MEMORY",
	-7: "CL_PROFILING_INFO_NOT_AVAILABLE", -8: "CL_MEM_COPY_OVERLAP", -11: "CL_BUILD_PROGRAM_FAILURE",
	-12: "CL_MAP_FAILURE", -14: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "CL_INVALID_VALUE",
	-32: "CL_INVALID_PLATFORM", -33: "CL_INVALID_DEVICE", -34: "CL_INVALID_CONTEXT",
	-35: "CL_INVALID_QUEUE_PROPERTIES", -36: "CL_INVALID_COMMAND_QUEUE", -38: "CL_INVALID_MEM_OBJECT",
	-42: "CL_INVALID_BINARY", -43: "CL_INVALID_BUILD_OPTIONS", -44: "CL_INVALID_PROGRAM",
	-45: "CL_INVALID_PROGRAM_EXECUTABLE", -46: "CL_INVALID_KERNEL_NAME", -48: "CL_INVALID_KERNEL",
	-49: "CL_INVALID_ARG_INDEX", -50: "CL_INVALID_ARG_VALUE", -51: "CL_INVALID_ARG_SIZE",
	-52: "CL_INVALID_KERNEL_ARGS", -54: "CL_INVALID_WORK_GROUP_SIZE", -55: "CL_INVALID_WORK_ITEM_SIZE",
	-57: "CL_INVALID_EVENT_WAIT_LIST", -58: "CL_INVALID_EVENT", -59: "CL_INVALID_OPERATION",
	-61: "CL_INVALID_BUFFER_SIZE", -63: "CL_INVALID_GLOBAL_WORK_SIZE", -1001: "CL_PLATFORM_NOT_FOUND_KHR",
}

// Properties of platforms and devices.
const (
	platformName    = 0x0902 // CL_PLATFORM_NAME
	platformVersion = 0x0901 // CL_PLATFORM_VERSION

	deviceType        = 0x1000 // CL_DEVICE_TYPE
	vendorID          = 0x1001 // CL_DEVICE_VENDOR_ID
	computeUnits      = 0x1002 // CL_DEVICE_MAX_COMPUTE_UNITS
	maxWorkGroupSize  = 0x1004 // CL_DEVICE_MAX_WORK_GROUP_SIZE
	addressBits       = 0x100d // CL_DEVICE_ADDRESS_BITS
	maxAllocation     = 0x1010 // CL_DEVICE_MAX_MEM_ALLOC_SIZE
	maxParameterSize  = 0x1017 // CL_DEVICE_MAX_PARAMETER_SIZE
	singleConfig      = 0x101b // CL_DEVICE_SINGLE_FP_CONFIG
	globalMemorySize  = 0x101f // CL_DEVICE_GLOBAL_MEM_SIZE
	maxConstantSize   = 0x1020 // CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE
	localMemorySize   = 0x1023 // CL_DEVICE_LOCAL_MEM_SIZE
	littleEndian      = 0x1026 // CL_DEVICE_ENDIAN_LITTLE
	compilerAvailable = 0x1028 // CL_DEVICE_COMPILER_AVAILABLE
	deviceName        = 0x102b // CL_DEVICE_NAME
	driverVersion     = 0x102d // CL_DRIVER_VERSION
	deviceProfile     = 0x102e // CL_DEVICE_PROFILE
	deviceVersion     = 0x102f // CL_DEVICE_VERSION
	unifiedMemory     = 0x1035 // CL_DEVICE_HOST_UNIFIED_MEMORY
	deviceExtensions  = 0x1030 // CL_DEVICE_EXTENSIONS
	languageVersion   = 0x103d // CL_DEVICE_OPENCL_C_VERSION
	subGroupSizes     = 0x4108 // CL_DEVICE_SUB_GROUP_SIZES_INTEL
)

// Properties of other objects.
const (
	binarySizes         = 0x1165 // CL_PROGRAM_BINARY_SIZES
	binaries            = 0x1166 // CL_PROGRAM_BINARIES
	buildLog            = 0x1183 // CL_PROGRAM_BUILD_LOG
	kernelWorkGroupSize = 0x11b0 // CL_KERNEL_WORK_GROUP_SIZE
	executionStatus     = 0x11d3 // CL_EVENT_COMMAND_EXECUTION_STATUS
	commandEnd          = 0x1283 // CL_PROFILING_COMMAND_END
)

// Flags and options.
const (
	typeCPU         = 0x2        // CL_DEVICE_TYPE_CPU
	typeGPU         = 0x4        // CL_DEVICE_TYPE_GPU
	typeAll         = 0xffffffff // CL_DEVICE_TYPE_ALL
	exactDivide     = 0x80       // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	contextPlatform = 0x1084     // CL_CONTEXT_PLATFORM
	queueProfiling  = 0x2        // CL_QUEUE_PROFILING_ENABLE
	readWrite       = 0x1        // CL_MEM_READ_WRITE
	readOnly        = 0x4        // CL_MEM_READ_ONLY
	inHostMemory    = 0x10       // CL_MEM_ALLOC_HOST_PTR
	copyFromHost    = 0x20       // CL_MEM_COPY_HOST_PTR
	mapRead         = 0x1        // CL_MAP_READ
	mapWrite        = 0x2        // CL_MAP_WRITE
	blocking        = 1          // CL_BLOCKING
	nonBlocking     = 0          // CL_NON_BLOCKING
)
