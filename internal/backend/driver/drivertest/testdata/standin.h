// The workings of a stand-in driver, to which each vendor's adds its own names.
//
// Each stream is a thread, every copy is asynchronous, and a call fails unless the
// right context is current. It can run rawtest's echo and the probe, and a
// value of 700 or 719 makes the probe ruin the context, which then calls the host no more.
// Handles are untyped, to suit any header.

#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OK, INVALID = 1, NO_MEMORY = 2, BAD_CONTEXT = 201, BAD_HANDLE = 400,
	NOT_FOUND = 500, NOT_READY = 600, ILLEGAL_ADDRESS = 700, LAUNCH_FAILED = 719 };

#define MEMORY (1ul << 30)

static struct context { _Atomic int error; } contexts[3];
static __thread struct context *current;

#define REQUIRE(condition, code) if (!(condition)) return (int)(code)
#define IN_CONTEXT REQUIRE(current, BAD_CONTEXT); REQUIRE(!current->error, current->error)
#define ON(s) IN_CONTEXT; REQUIRE(s && ((stream *)s)->context == current, BAD_HANDLE)

// Memory.

// Every allocation that there has been, the newest first.
typedef struct range { char *start; size_t bytes; int device; struct range *next; } range;
static range *_Atomic ranges;

static int allocate(void *address, size_t bytes) {
	IN_CONTEXT;
	REQUIRE(bytes, INVALID);
	REQUIRE(bytes <= MEMORY && !posix_memalign(address, 256, bytes), NO_MEMORY);
	range *r = malloc(sizeof *r);
	*r = (range){*(char **)address, bytes, current - contexts, ranges};
	while (!atomic_compare_exchange_weak(&ranges, &r->next, r));
	return OK;
}

static int find_owner(void *device, int attribute, char *p) {
	IN_CONTEXT;
	for (range *r = ranges; r && attribute == 9; r = r->next)
		if (r->start <= p && p < r->start + r->bytes) return *(int *)device = r->device, OK;
	return INVALID;
}

static int release(void *p) { IN_CONTEXT; free(p); return OK; }
static int allocate_host(void **p, size_t bytes) { IN_CONTEXT; *p = memset(malloc(bytes), 0xff, bytes); return OK; }
static int map_host(void *address, void *p) { IN_CONTEXT; memcpy(address, &p, sizeof p); return OK; }
static int pin(void *p, size_t bytes) { IN_CONTEXT; return p && bytes ? OK : INVALID; }

// Streams. One lock guards all of them, and all events.

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

typedef struct task {
	enum { COPY, SET, CALL, PROBE, STAMP, AWAIT, QUIT } kind;
	void *to;
	const void *from;
	uint64_t n, words[7];
	void (*function)(void *);
	struct task *next;
} task;

typedef struct { struct context *context; task *first, *last; uint64_t added, done; } stream;

// An event is a place in a stream. Streams are never freed, so it cannot dangle.
typedef struct { stream *stream; uint64_t place; int timed; double ms; } event;

static uint64_t add(stream *s, task t) {
	task *copy = malloc(sizeof t);
	*copy = t;
	pthread_mutex_lock(&lock);
	s->last = *(s->first ? &s->last->next : &s->first) = copy;
	uint64_t place = ++s->added;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	return place;
}

static int reached(stream *s, uint64_t place, int wait) {
	pthread_mutex_lock(&lock);
	while (wait && s->done < place) pthread_cond_wait(&changed, &lock);
	int there = s->done >= place;
	pthread_mutex_unlock(&lock);
	return there;
}

static void probe(stream *s, task *t) {
	memcpy(t->to, t->words, sizeof t->words);
	struct { uint32_t site; int64_t x, y; } *fault = (void *)t->from;
	if (t->words[0] == ILLEGAL_ADDRESS || t->words[0] == LAUNCH_FAILED) s->context->error = t->words[0];
	if (t->words[0] == 0 && fault->site == 0) fault->site = 2, fault->x = -5, fault->y = 9;
}

static void *work(void *handle) {
	stream *s = handle;
	struct context *context = s->context;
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
		case CALL: if (!context->error) t->function(t->to); break;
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

static int create_stream(void *handle, unsigned flags) {
	IN_CONTEXT;
	REQUIRE(flags == 1, INVALID);
	stream *s = *(stream **)handle = calloc(1, sizeof *s);
	s->context = current;
	pthread_t thread;
	return pthread_create(&thread, NULL, work, s) || pthread_detach(thread) ? NO_MEMORY : OK;
}

static int enqueue(void *s, task t) { ON(s); add(s, t); return OK; }
static int drain(void *s) { ON(s); reached(s, add(s, (task){STAMP}), 1); return current->error; }
static int copy(void *s, void *to, const void *from, size_t n) { return enqueue(s, (task){COPY, to, from, n}); }
static int set(void *s, void *to, unsigned char byte, size_t n) { return enqueue(s, (task){SET, to, NULL, n, {byte}}); }

// The shape is the grid's and then the block's.
static int launch_probe(void *s, const uint64_t shape[6], void **extra) {
	REQUIRE(shape[0] && shape[1] && shape[2], INVALID);
	REQUIRE(extra[0] == (void *)1 && extra[2] == (void *)2 && *(size_t *)extra[3] == 24, INVALID);
	uint64_t *words = extra[1];
	task t = {PROBE, (void *)words[0], (void *)words[2], 0, {words[1]}};
	memcpy(t.words + 1, shape, 6 * sizeof *shape);
	return enqueue(s, t);
}

// Graphs, which must be chains. A node is its place, counted from 1.

typedef struct { size_t count; task tasks[1024]; } graph;

static int create_graph(void *handle, unsigned flags) { IN_CONTEXT; *(graph **)handle = calloc(1, sizeof(graph)); return flags ? INVALID : OK; }

static int add_node(void *node, void *handle, const void *after, size_t count, task t) {
	graph *g = handle;
	IN_CONTEXT;
	REQUIRE(count == (g->count > 0) && (!count || *(size_t *)after == g->count) && g->count < 1024, INVALID);
	g->tasks[g->count++] = t;
	*(size_t *)node = g->count;
	return OK;
}

static task probe_node(const uint64_t shape[6], void **params) {
	task t = {PROBE, *(void **)params[0], *(void **)params[2], 0, {*(uint64_t *)params[1]}};
	memcpy(t.words + 1, shape, 6 * sizeof *shape);
	return t;
}

// raw_node imitates echo, which is told how much shared memory it has. Any other kernel does nothing.
static task raw_node(int is_echo, const uint64_t shape[6], unsigned shared, void **params) {
	if (!is_echo) return (task){STAMP};
	struct { signed char c; short s; double d; float *p; } *r = params[4];
	int told = *(int *)params[2];
	int64_t *seen = memcpy(malloc(12 * sizeof *seen), shape, 6 * sizeof *shape);
	int64_t rest[] = {told > 0 ? (int)shared : told, *(float *)params[3], r->c, r->s, r->d, r->p - *(float **)params[1]};
	memcpy(seen + 6, rest, sizeof rest);
	return (task){COPY, *(void **)params[0], seen, 12 * sizeof *seen};
}

static int instantiate(void *handle, void *g, unsigned long long flags) {
	IN_CONTEXT;
	*(void **)handle = memcpy(malloc(sizeof(graph)), g, sizeof(graph));
	return flags ? INVALID : OK;
}

static int launch_graph(void *handle, void *s) {
	graph *g = handle;
	ON(s);
	for (size_t i = 0; i < g->count; i++) add(s, g->tasks[i]);
	return OK;
}

// Events.

static int create_event(void *handle, unsigned flags) {
	IN_CONTEXT;
	event *e = *(event **)handle = calloc(1, sizeof *e);
	e->timed = !(flags & 2);
	return OK;
}

static int record(void *handle, void *s) {
	event *e = handle;
	ON(s);
	e->stream = s, e->place = add(s, (task){STAMP, &e->ms});
	return OK;
}

static int await(void *s, void *handle) {
	event *e = handle;
	return e ? enqueue(s, (task){AWAIT, e->stream, .n = e->place}) : BAD_HANDLE;
}

static int query(void *handle, int wait) {
	event *e = handle;
	REQUIRE(e, BAD_HANDLE);
	ON(e->stream);
	return reached(e->stream, e->place, wait) ? OK : NOT_READY;
}

static int elapsed(float *ms, void *first, void *second) {
	event *start = first, *end = second;
	REQUIRE(start && end && start->timed && end->timed, BAD_HANDLE);
	REQUIRE(!query(start, 0) && !query(end, 0), NOT_READY);
	*ms = end->ms - start->ms;
	return OK;
}
