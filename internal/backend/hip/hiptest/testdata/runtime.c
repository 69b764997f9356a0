// A stand-in for a HIP runtime, in the flavour that a macro names. Built with
// -DHEADER, it is checked against AMD's header, and takes its numbers and layout
// from there.

#include "standin.h"

#include <elf.h>

#ifdef HEADER
#include <hip/hip_runtime_api.h>
#else
typedef int hipError_t, hipDevice_t, hipDeviceAttribute_t, hipMemcpyKind, hipPointer_attribute;
typedef void *hipDeviceptr_t, *hipStream_t, *hipEvent_t, *hipModule_t, *hipFunction_t, *hipGraph_t, *hipGraphNode_t, *hipGraphExec_t;
typedef struct { unsigned x, y, z; } dim3;
typedef struct { dim3 blockDim; void **extra, *func; dim3 gridDim; void **kernelParams; unsigned sharedMemBytes; } hipKernelNodeParams;
typedef struct { void *dst; unsigned elementSize; size_t height, pitch; unsigned value; size_t width; } hipMemsetParams;
typedef void (*hipStreamCallback_t)(hipStream_t, hipError_t, void *);

enum {
#if defined ROCM5 || defined ROCM6
	hipDeviceAttributeMaxSharedMemoryPerBlock = 74, hipDeviceAttributeWarpSize = 87, hipDeviceAttributeIntegrated = 16,
	hipDeviceAttributeMultiprocessorCount = 63, hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
#elif defined DTK
	hipDeviceAttributeMaxSharedMemoryPerBlock = 25, hipDeviceAttributeWarpSize = 27, hipDeviceAttributeIntegrated = 42,
	hipDeviceAttributeMultiprocessorCount = 32, hipDeviceAttributeMaxThreadsPerMultiProcessor = 35,
#else
	hipDeviceAttributeMaxSharedMemoryPerBlock = 7, hipDeviceAttributeWarpSize = 9, hipDeviceAttributeIntegrated = 24,
	hipDeviceAttributeMultiprocessorCount = 14, hipDeviceAttributeMaxThreadsPerMultiProcessor = 17,
#endif
};

typedef struct {
	char name[256];
#if defined ROCM6 || defined DTK || defined ALIEN_DTK
	char uuid[32];
#endif
	size_t totalGlobalMem, sharedMemPerBlock;
	int regsPerBlock, warpSize, sizes[14], multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor, more[12];
#ifdef ROCM6
	char reserved[732];
#endif
	char gcnArchName[256];
	int integrated, rest[34];
} hipDeviceProp_t;

#ifdef ROCM6
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#endif
#endif

// ROCm 7 made the source of a copy const.
#if HIP_VERSION_MAJOR >= 7
#define SOURCE const void
#else
#define SOURCE void
#endif

enum { NO_DEVICE = 100, BAD_DEVICE = 101, BAD_IMAGE = 200, NO_BINARY = 209 };

// The last device has no name, and the wrong warp size for its architecture.
static const struct { const char *name, *target; int machine, lanes, integrated; } devices[] = {
#if defined ROCM5 || defined ROCM6
	{"Stand-in 0", "gfx90a:sramecc+:xnack-", 0x3f, 64},
	{"Stand-in 1 (gfx900)", "gfx1035", 0x3d, 32, 1},
#else
	{"Stand-in 0", "gfx936:sramecc+:xnack-", 0xff, 64},
	{"Stand-in 1", "gfx906:sramecc-:future+:xnack-", 0x2f, 64},
#endif
	{"", "gfx1030", 0x36, 64},
};

#define DEVICE(d) REQUIRE(d >= 0 && d < 3, BAD_DEVICE)

hipError_t hipRuntimeGetVersion(int *version) {
#ifdef ROCM5
	*version = 50731921;
#else
	*version = 60342134;
#endif
	return OK;
}

const char *hipGetErrorName(hipError_t code) {
	return (int)code == NO_BINARY ? "hipErrorNoBinaryForGpu"
		: (int)code == NOT_FOUND ? "hipErrorNotFound"
		: (int)code == LAUNCH_FAILED ? "hipErrorLaunchFailure"
		: (int)code == ILLEGAL_ADDRESS ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t code) { return "in words"; }

// Devices.

hipError_t hipGetDeviceCount(int *count) { *count = 3; return OK; }
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t d) { DEVICE(d); snprintf(name, size, "%s", devices[d].name); return OK; }
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t d) { DEVICE(d); *bytes = MEMORY; return OK; }

hipError_t hipSetDevice(int d) {
	DEVICE(d);
#ifdef REPEATS_FAULTS // as ROCm 7 does
	REQUIRE(!contexts[d].error, contexts[d].error);
#endif
	current = &contexts[d];
	return OK;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *p, int d) {
	DEVICE(d);
	*p = (hipDeviceProp_t){.totalGlobalMem = MEMORY, .sharedMemPerBlock = 65536, .warpSize = devices[d].lanes,
		.multiProcessorCount = 104, .maxThreadsPerMultiProcessor = 2560, .integrated = devices[d].integrated};
	strcpy(p->name, devices[d].name);
	strcpy(p->gcnArchName, devices[d].target);
	return OK;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int d) {
	DEVICE(d);
	switch ((int)attribute) {
	case hipDeviceAttributeMaxSharedMemoryPerBlock: *value = 65536; break;
	case hipDeviceAttributeWarpSize: *value = devices[d].lanes; break;
	case hipDeviceAttributeMultiprocessorCount: *value = 104; break;
	case hipDeviceAttributeMaxThreadsPerMultiProcessor: *value = 2560; break;
	case hipDeviceAttributeIntegrated: *value = devices[d].integrated; break;
	default: *(int64_t *)value = 64; // a wrong number still has an answer
	}
	return OK;
}

// Memory.

hipError_t hipMalloc(void **p, size_t bytes) { return allocate(p, bytes); }
hipError_t hipFree(void *p) { return release(p); }
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute a, hipDeviceptr_t p) { return find_owner(value, a, p); }
hipError_t hipHostMalloc(void **p, size_t bytes, unsigned flags) { return flags == 0x40000002 ? allocate_host(p, bytes) : INVALID; }
hipError_t hipHostGetDevicePointer(void **address, void *p, unsigned flags) { return flags ? INVALID : map_host(address, p); }
hipError_t hipHostRegister(void *p, size_t bytes, unsigned flags) { return pin(p, bytes); }
hipError_t hipHostUnregister(void *p) { return pin(p, 1); }

// Streams and events.

hipError_t hipStreamCreateWithFlags(hipStream_t *s, unsigned flags) { return create_stream(s, flags); }

// ROCm's events then point at freed memory. Ours fail.
hipError_t hipStreamDestroy(hipStream_t s) {
	int code = enqueue(s, (task){QUIT});
	if (code == OK) ((stream *)s)->context = NULL;
	return code;
}

hipError_t hipStreamSynchronize(hipStream_t s) { return drain(s); }
hipError_t hipStreamWaitEvent(hipStream_t s, hipEvent_t e, unsigned flags) { return flags ? INVALID : await(s, e); }
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, SOURCE *from, size_t n, hipStream_t s) { return copy(s, to, from, n); }
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t n, hipStream_t s) { return copy(s, to, from, n); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t n, hipStream_t s) { return copy(s, to, from, n); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t n, hipStream_t s) { return set(s, to, byte, n); }

typedef struct { hipStreamCallback_t function; hipStream_t stream; void *data; } callback;

static void call_back(void *p) {
	callback *c = p;
	c->function(c->stream, OK, c->data);
	free(c);
}

hipError_t hipStreamAddCallback(hipStream_t s, hipStreamCallback_t f, void *data, unsigned flags) {
	REQUIRE(!flags, INVALID);
	callback *c = malloc(sizeof *c);
	*c = (callback){f, s, data};
	return enqueue(s, (task){CALL, c, .function = call_back});
}

hipError_t hipEventCreateWithFlags(hipEvent_t *e, unsigned flags) { return create_event(e, flags); }
hipError_t hipEventRecord(hipEvent_t e, hipStream_t s) { return record(e, s); }
hipError_t hipEventQuery(hipEvent_t e) { return query(e, 0); }
hipError_t hipEventSynchronize(hipEvent_t e) { return query(e, 1); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t end) { return elapsed(ms, start, end); }

// Kernels. A module is its image, which is not copied, and a function is its name there.

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
	IN_CONTEXT;
	const Elf64_Ehdr *elf = image;
	REQUIRE(!strncmp(image, ELFMAG, SELFMAG) && elf->e_machine == EM_AMDGPU, BAD_IMAGE);
	REQUIRE((elf->e_flags & 0xff) == devices[current - contexts].machine, NO_BINARY);
	*module = (hipModule_t)image;
	return OK;
}

hipError_t hipModuleUnload(hipModule_t module) { IN_CONTEXT; return module ? OK : INVALID; }

hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module, const char *name) {
	IN_CONTEXT;
	char descriptor[512] = "";
	int size = 2 + snprintf(descriptor + 1, sizeof descriptor - 1, "%s.kd", name);
	char *found = memmem(module, ((Elf64_Ehdr *)module)->e_shoff, descriptor, size);
	REQUIRE(found, NOT_FOUND);
	*f = (hipFunction_t)(found + 1);
	return OK;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
		unsigned shared, hipStream_t s, void **params, void **extra) {
	// No version promises to refuse this, so the binding must never try it.
	if (((stream *)s)->context != current) abort();
	REQUIRE(bx * by * bz <= 256 || strcmp((char *)f, "bounded.kd"), LAUNCH_FAILED);
	if (params && !extra) return enqueue(s, raw_node(!strcmp((char *)f, "echo.kd"), (uint64_t[]){gx, gy, gz, bx, by, bz}, shared, params));
	REQUIRE(f && !shared && !params && (!extra || extra[4] == (void *)3), INVALID);
	if (strcmp((char *)f, "probe.kd")) return enqueue(s, (task){STAMP});
	// The threads along an axis wrap around, as they do in a dispatch.
	return launch_probe(s, (uint64_t[]){gx * bx / bx, gy * by / by, gz * bz / bz, bx, by, bz}, extra);
}

// Graphs.

hipError_t hipGraphCreate(hipGraph_t *g, unsigned flags) { return create_graph(g, flags); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *e, hipGraph_t g, unsigned long long flags) { return instantiate(e, g, flags); }
hipError_t hipGraphLaunch(hipGraphExec_t e, hipStream_t s) { return launch_graph(e, s); }
hipError_t hipGraphDestroy(hipGraph_t g) { return release(g); }
hipError_t hipGraphExecDestroy(hipGraphExec_t e) { return release(e); }

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t g, const hipGraphNode_t *after, size_t count, const hipKernelNodeParams *p) {
	REQUIRE(p->func && !p->extra, INVALID);
	uint64_t shape[] = {p->gridDim.x, p->gridDim.y, p->gridDim.z, p->blockDim.x, p->blockDim.y, p->blockDim.z};
	return add_node(node, g, after, count, strcmp(p->func, "probe.kd")
		? raw_node(!strcmp(p->func, "echo.kd"), shape, p->sharedMemBytes, p->kernelParams) : probe_node(shape, p->kernelParams));
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t g, const hipGraphNode_t *after, size_t count,
		void *to, const void *from, size_t n, hipMemcpyKind kind) {
	return kind == 3 ? add_node(node, g, after, count, (task){COPY, to, from, n}) : INVALID;
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t g, const hipGraphNode_t *after, size_t count, const hipMemsetParams *p) {
	REQUIRE(p->elementSize == 1 && p->height == 1, INVALID);
	return add_node(node, g, after, count, (task){SET, p->dst, NULL, p->width, {p->value}});
}
