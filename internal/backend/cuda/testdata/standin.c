// A stand-in for NVIDIA's driver, to test the binding where there is no GPU.
//
// It has three devices, the last too old for us. Each stream is a thread, every
// copy is asynchronous, and a call fails unless the right context is current.
// The one kernel that it can run is probe.ptx, and a value of 700 makes that
// ruin the context. Built with -DHEADER, it is checked against cuda.h.

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef HEADER
#include <cuda.h>
#undef cuEventElapsedTime
#else
typedef int CUresult, CUdevice, CUdevice_attribute, CUjit_option;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef void *CUmodule, *CUfunction;
typedef void (*CUhostFn)(void *);
#endif

enum { OK, INVALID = 1, NO_MEMORY = 2, BAD_CONTEXT = 201, BAD_PTX = 218, BAD_HANDLE = 400,
	NOT_FOUND = 500, NOT_READY = 600, ILLEGAL_ADDRESS = 700 };

#define MEMORY (1ul << 30)

struct CUctx_st { _Atomic int error; } contexts[3];
static __thread CUcontext current;

#define REQUIRE(condition, code) if (!(condition)) return (CUresult)(code)
#define IN_CONTEXT REQUIRE(current, BAD_CONTEXT); REQUIRE(!current->error, current->error)
#define ON(stream) IN_CONTEXT; REQUIRE(stream && stream->context == current, BAD_HANDLE)

CUresult cuInit(unsigned flags) { return flags ? INVALID : OK; }
CUresult cuDriverGetVersion(int *version) { *version = 12040; return OK; }

CUresult cuGetErrorName(CUresult code, const char **name) {
	*name = (int)code == NO_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
		: (int)code == BAD_PTX ? "CUDA_ERROR_INVALID_PTX"
		: (int)code == NOT_FOUND ? "CUDA_ERROR_NOT_FOUND"
		: (int)code == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
	return *name ? OK : INVALID;
}

CUresult cuGetErrorString(CUresult code, const char **text) { *text = "in words"; return OK; }

// Devices. A handle is not the ordinal.

CUresult cuDeviceGetCount(int *count) { *count = 3; return OK; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = 10 + ordinal; return OK; }
CUresult cuDeviceGetName(char *name, int size, CUdevice d) { snprintf(name, size, "Stand-in %d", d - 10); return OK; }
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice d) { *bytes = MEMORY; return OK; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice d) { *context = &contexts[d - 10]; return OK; }
CUresult cuCtxSetCurrent(CUcontext context) { current = context; return OK; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice d) {
	const int values[128] = {[1] = 1024, [5] = 2147483647, [6] = 65535, [7] = 65534, [8] = 49152,
		[10] = 32, [16] = 132, [39] = 2048, [75] = d == 12 ? 6 : 8, [76] = d == 12 ? 1 : 9};
	return (*value = values[attribute]) ? OK : INVALID;
}

// Memory.

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
	IN_CONTEXT;
	REQUIRE(bytes, INVALID);
	REQUIRE(bytes <= MEMORY && !posix_memalign((void **)address, 256, bytes), NO_MEMORY);
	return OK;
}

CUresult cuMemFree_v2(CUdeviceptr address) { IN_CONTEXT; free((void *)address); return OK; }
CUresult cuMemHostAlloc(void **p, size_t bytes, unsigned flags) { IN_CONTEXT; *p = memset(malloc(bytes), 0xff, bytes); return OK; }
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *p, unsigned flags) { IN_CONTEXT; *address = (CUdeviceptr)p; return OK; }
CUresult cuMemHostRegister_v2(void *p, size_t bytes, unsigned flags) { IN_CONTEXT; return p && bytes ? OK : INVALID; }
CUresult cuMemHostUnregister(void *p) { IN_CONTEXT; return p ? OK : INVALID; }

// Streams. One lock guards all of them, and all events.

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

typedef struct task {
	enum { COPY, SET, CALL, PROBE, STAMP, AWAIT, QUIT } kind;
	void *to;
	const void *from;
	uint64_t n, words[7];
	CUhostFn function;
	struct task *next;
} task;

struct CUstream_st { CUcontext context; task *first, *last; uint64_t added, done; };

// An event is a place in a stream. Streams are never freed, so it cannot dangle.
struct CUevent_st { CUstream stream; uint64_t place; int timed; double ms; };

static uint64_t add(CUstream s, task t) {
	task *copy = malloc(sizeof t);
	*copy = t;
	pthread_mutex_lock(&lock);
	s->last = *(s->first ? &s->last->next : &s->first) = copy;
	uint64_t place = ++s->added;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	return place;
}

static int reached(CUstream s, uint64_t place, int wait) {
	pthread_mutex_lock(&lock);
	while (wait && s->done < place) pthread_cond_wait(&changed, &lock);
	int there = s->done >= place;
	pthread_mutex_unlock(&lock);
	return there;
}

static void probe(CUstream s, task *t) {
	memcpy(t->to, t->words, sizeof t->words);
	struct { uint32_t site; int64_t x, y; } *fault = (void *)t->from;
	if (t->words[0] == ILLEGAL_ADDRESS) s->context->error = ILLEGAL_ADDRESS;
	if (t->words[0] == 0 && fault->site == 0) fault->site = 2, fault->x = -5, fault->y = 9;
}

static void *work(void *stream) {
	CUstream s = stream;
	for (int quit = 0; !quit;) {
		pthread_mutex_lock(&lock);
		while (!s->first) pthread_cond_wait(&changed, &lock);
		task *t = s->first;
		s->first = t->next;
		pthread_mutex_unlock(&lock);

		struct timespec now;
		switch (t->kind) {
		case COPY: memcpy(t->to, t->from, t->n); break;
		case SET: memset(t->to, t->words[0], t->n); break;
		case CALL: t->function(t->to); break;
		case PROBE: probe(s, t); break;
		case AWAIT: reached(t->to, t->n, 1); break;
		case QUIT: quit = 1; break;
		case STAMP:
			clock_gettime(CLOCK_MONOTONIC, &now);
			if (t->to) *(double *)t->to = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
		}
		free(t);

		pthread_mutex_lock(&lock);
		s->done++;
		pthread_cond_broadcast(&changed);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

CUresult cuStreamCreate(CUstream *s, unsigned flags) {
	IN_CONTEXT;
	REQUIRE(flags == 1, INVALID);
	*s = calloc(1, sizeof **s);
	(*s)->context = current;
	pthread_t thread;
	return pthread_create(&thread, NULL, work, *s) || pthread_detach(thread) ? NO_MEMORY : OK;
}

#define ENQUEUE(s, ...) ON(s); add(s, (task){__VA_ARGS__}); return OK

CUresult cuStreamDestroy_v2(CUstream s) { ENQUEUE(s, QUIT); }
CUresult cuStreamSynchronize(CUstream s) { ON(s); reached(s, add(s, (task){STAMP}), 1); return current->error; }
CUresult cuStreamWaitEvent(CUstream s, CUevent e, unsigned flags) { REQUIRE(e, BAD_HANDLE); ENQUEUE(s, AWAIT, e->stream, .n = e->place); }
CUresult cuLaunchHostFunc(CUstream s, CUhostFn f, void *data) { ENQUEUE(s, CALL, data, .function = f); }
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t n, CUstream s) { ENQUEUE(s, COPY, (void *)to, from, n); }
CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t n, CUstream s) { ENQUEUE(s, COPY, to, (void *)from, n); }
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t n, CUstream s) { ENQUEUE(s, COPY, (void *)to, (void *)from, n); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t n, CUstream s) { ENQUEUE(s, SET, (void *)to, NULL, n, {byte}); }

// Events.

CUresult cuEventCreate(CUevent *e, unsigned flags) {
	IN_CONTEXT;
	*e = calloc(1, sizeof **e);
	(*e)->timed = !(flags & 2);
	return OK;
}

CUresult cuEventRecord(CUevent e, CUstream s) { ON(s); e->stream = s, e->place = add(s, (task){STAMP, &e->ms}); return OK; }
CUresult cuEventQuery(CUevent e) { REQUIRE(e, BAD_HANDLE); ON(e->stream); return reached(e->stream, e->place, 0) ? OK : NOT_READY; }
CUresult cuEventSynchronize(CUevent e) { REQUIRE(e, BAD_HANDLE); ON(e->stream); reached(e->stream, e->place, 1); return OK; }

CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) {
	REQUIRE(start && end && start->timed && end->timed, BAD_HANDLE);
	REQUIRE(!cuEventQuery(start) && !cuEventQuery(end), NOT_READY);
	*ms = end->ms - start->ms;
	return OK;
}

// Kernels.

CUresult cuModuleLoadDataEx(CUmodule *module, const void *text, unsigned count, CUjit_option *options, void **values) {
	IN_CONTEXT;
	REQUIRE(count == 2 && options[0] == 5 && options[1] == 6, INVALID);
	if (!strstr(text, ".entry")) {
		snprintf(values[0], (size_t)values[1], "ptxas application ptx input, line 1; fatal: no entry\n");
		return BAD_PTX;
	}
	*module = (CUmodule)strdup(text);
	return OK;
}

CUresult cuModuleUnload(CUmodule module) { IN_CONTEXT; free(module); return OK; }

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
	IN_CONTEXT;
	char entry[256];
	snprintf(entry, sizeof entry, ".entry %s(", name);
	return (*f = (CUfunction)strstr((char *)module, entry)) ? OK : NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
		unsigned shared, CUstream s, void **params, void **extra) {
	REQUIRE(f && gx && gy && gz && !shared && !params && extra, INVALID);
	REQUIRE(extra[0] == (void *)1 && extra[2] == (void *)2 && !extra[4] && *(size_t *)extra[3] == 24, INVALID);
	uint64_t *words = extra[1];
	ENQUEUE(s, PROBE, (void *)words[0], (void *)words[2], 0, {words[1], gx, gy, gz, bx, by, bz});
}
