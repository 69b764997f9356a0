// Package backend is the one interface between Anywarp and a kind of device:
// raw memory, in-order streams and launches.
//
// A backend keeps no policy. Pooling, ordering between queues and the
// lifetimes of buffers belong to package engine, which never frees anything
// that queued work still uses. Every method is safe for concurrent use, except
// that work is added to one Stream by one goroutine at a time.
package backend

import (
	"errors"
	"time"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// Errors that callers tell apart with errors.Is.
var (
	// ErrAbsent wraps the reason why a backend has no devices on a machine that
	// has no such hardware. Any other failure to list them means that a device
	// is there but unusable.
	ErrAbsent = errors.New("not present")
	// ErrIntegrated wraps the reason why a GPU that came with the processor is
	// unusable. Nobody chose to have it, so the default choice goes on without it.
	ErrIntegrated = errors.New("the integrated GPU is unusable")
	// ErrOutOfMemory is wrapped by a failed Alloc.
	ErrOutOfMemory = errors.New("out of memory")
)

// Info describes a device.
type Info struct {
	Backend string // as a filter spells it: "cuda", "host", "sim64"
	Kind    string // "gpu", "cpu" or "accelerator"
	Name    string
	Arch    string // "sm_90", "avx512"
	Driver  string // its version, where there is one

	WarpSize     int
	Units        int    // multiprocessors or cores
	UnitThreads  int    // threads that one unit keeps resident
	BlockThreads int    // the most in one block
	SafeThreads  int    // the most that suit any kernel, if one with many variables may be refused BlockThreads
	GridBlocks   [3]int // the most along each axis
	SharedBytes  int    // the most in one block
	Memory       int64
	LargestAlloc int64 // that the driver promises, if it has a limit

	MatrixUnits ir.Units
	// MatrixOptIn says that they have never been seen to work, and so are used only on request.
	MatrixOptIn bool

	// Progress says that a block which has started is known to keep running, so
	// that later ones may wait for it. No vendor promises that; it has to be seen.
	Progress bool
	// Compact devices want loops left rolled. Their threads have few registers to
	// gain, and their compilers take minutes over long code between barriers.
	Compact bool
	// Abstract says that Arch is a language, so that only Name tells the hardware.
	Abstract bool
	// Native devices run Go code as it is, on memory that Go can address.
	Native bool
	// Checker devices check kernels that opted out of checks, and are chosen
	// only by name.
	Checker bool
	// ByName marks a second route to a GPU that has a backend of its own. It too
	// is chosen only by name, so that no GPU counts twice.
	ByName bool
	// Library says that its vendor's library for matrix products has been seen to
	// work on such devices, and may be used without being asked for.
	Library bool
}

// A Device is one processor with its memory. Listing devices is cheap; Open
// does whatever is slow.
type Device interface {
	Info() Info
	// Open readies the device, and is called once before any method below.
	Open() error
	// Alloc returns memory aligned to at least 256 bytes, contents undefined.
	Alloc(bytes int) (Memory, error)
	// Pin makes copies to and from host faster and asynchronous, until unpin.
	Pin(host []byte) (unpin func() error, err error)
	// Load turns a program into something that this device's streams launch.
	Load(p Program) (Kernel, error)
	NewStream() (Stream, error)
}

// Memory is one allocation.
type Memory interface {
	// Bytes returns the memory itself, or nil where Go cannot address it.
	Bytes() []byte
	Free() error
}

// A Span is a range of bytes within an allocation.
type Span struct {
	Memory       Memory
	Offset, Size int
}

// A Program is a kernel in both of its forms.
type Program struct {
	IR *ir.Kernel
	// Func is the kernel as a Go func, which is what Native devices run. Bound
	// holds the values of its func-typed parameters, in order.
	Func  any
	Bound []any
}

// A Kernel is a loaded Program, in a form private to its backend.
type Kernel any

// A Launch is one run of a kernel. The stream keeps no reference to Args.
type Launch struct {
	Kernel Kernel
	Grid   [3]int // in blocks, whose shape was compiled into the kernel
	// Over, if positive, says that the kernel only shares out about that many
	// items through Each, so a backend may choose a geometry other than Grid.
	Over int
	Args []Arg // one for each parameter of the IR
}

// An Arg is a pointer to the start of Span, or a scalar if Span has no Memory.
//
// A Go parameter becomes one Arg for each number in it, in memory order. A
// slice becomes a pointer and a length; simt.Thread and funcs become nothing.
// An empty slice may have no Memory.
type Arg struct {
	Span
	Bits uint64 // the scalar's bytes, in the low end
}

// A Stream runs work in the order given, asynchronously. Go memory passed to it
// stays untouched by the caller until the work is complete.
type Stream interface {
	// Launch returns a nil Report for a kernel that cannot fault.
	Launch(l *Launch) (Report, error)
	// Call runs f on the host. Later work waits for it to return.
	Call(f func()) error
	Write(dst Span, src []byte) error
	Read(dst []byte, src Span) error
	Copy(dst, src Span) error
	Zero(dst Span) error

	// Record returns an event that occurs when all work so far is complete.
	Record(timed bool) (Event, error)
	// Await holds later work back until an event of this device has occurred.
	// The event may be closed as soon as Await returns.
	Await(e Event) error
	// Wait blocks until all work so far is complete.
	Wait() error
	// Close releases an idle stream.
	Close() error
}

// A Report tells how a launch ended. It is called exactly once, after the
// launch is complete, and returns nil or an *ir.Fault.
type Report func() error

// An Event is a point in a stream.
type Event interface {
	Occurred() (bool, error)
	Wait() error
	// Since returns the time from an earlier event of the same device. Both
	// are timed, and have occurred.
	Since(start Event) (time.Duration, error)
	Close() error
}
