//go:build thorough && linux && !nogpu && (amd64 || arm64)

package dlpack

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/toolchain"
	"github.com/anywarp/anywarp/simt"
)

// prelude moves tensors in and out of the capsules in which NumPy wants them.
const prelude = `
import ctypes, weakref
import numpy as np

api = ctypes.pythonapi
api.PyCapsule_New.restype = ctypes.py_object
api.PyCapsule_GetPointer.restype = ctypes.c_void_p
NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
USED = {False: b"used_dltensor", True: b"used_dltensor_versioned"}

def take(address, versioned):
    class Ours:
        def __dlpack__(self, **options):
            return api.PyCapsule_New(ctypes.c_void_p(address), NAMES[versioned], None)
    return np.from_dlpack(Ours())

def give(x, versioned, to):
    capsule = ctypes.py_object(x.__dlpack__(max_version=(1, 0) if versioned else None))
    ctypes.c_void_p.from_address(to).value = api.PyCapsule_GetPointer(capsule, NAMES[versioned])
    api.PyCapsule_SetName(capsule, USED[versioned])
`

// libpython starts, in this process, the Python that ANYWARP_PYTHON names.
var libpython = sync.OnceValues(func() (uintptr, error) {
	output, err := exec.Command(cmp.Or(os.Getenv("ANYWARP_PYTHON"), "python3"), "-c", `
import numpy, sys, sysconfig
numpy.zeros(1).__dlpack__(max_version=(1, 0))
print(sysconfig.get_config_var("LIBDIR") + "/libpython%d.%d.so.1.0" % sys.version_info[:2], sys.prefix, sep="\n", end="")`).Output()
	if err != nil {
		return 0, fmt.Errorf("ANYWARP_PYTHON names no Python with NumPy 2.1 or later: %w", err)
	}
	path, home, _ := strings.Cut(string(output), "\n")
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return 0, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	call(library, "Py_SetPythonHome", call(library, "Py_DecodeLocale", uintptr(unsafe.Pointer(dylib.CString(home))), 0))
	call(library, "Py_InitializeEx", 0)
	call(library, "PyEval_SaveThread")
	return library, nil
})

//go:uintptrescapes
func call(library uintptr, name string, args ...uintptr) uintptr {
	function, err := purego.Dlsym(library, name)
	if err != nil {
		panic(err)
	}
	return dylib.Call(function, args...)
}

func python(t *testing.T, format string, args ...any) {
	t.Helper()
	library, err := libpython()
	toolchain.Missing(t, err)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer call(library, "PyGILState_Release", call(library, "PyGILState_Ensure"))
	if script := fmt.Sprintf(format, args...); int32(call(library, "PyRun_SimpleString", uintptr(unsafe.Pointer(dylib.CString(script))))) != 0 {
		t.Fatalf("Python failed in:\n%s", script)
	}
}

// mailbox is where Python leaves an address.
var mailbox unsafe.Pointer

func fromNumPy(t *testing.T, expression string, versioned bool) unsafe.Pointer {
	t.Helper()
	python(t, "give(%s, '%v' == 'true', %p)", expression, versioned, &mailbox)
	return mailbox
}

// exchange sends a view of values to NumPy, and gets its transpose back.
func exchange[T array.Element](t *testing.T, q *device.Queue, name string, values ...T) {
	x, _ := array.From(q, values, 2, 2)
	tensor, err := Export(q, x.Slice("::-1"))
	must(t, err)
	python(t, "x = take(%p, False); assert x.dtype == '%s' and x.tolist() == [[0, 1], [0, 0]], x", tensor, name)
	y, err := Import[T](q, fromNumPy(t, "np.array(x).T", false))
	must(t, err)
	expect(t, y, fmt.Sprint([]int{2, 2}, []T{values[0], values[0], values[3], values[0]}))
}

func TestNumPyTypes(t *testing.T) {
	q := open(t, "host")
	python(t, "%s", prelude)
	exchange(t, q, "bool", false, false, false, true)
	exchange[int8](t, q, "int8", 0, 0, 0, 1)
	exchange[int](t, q, "int64", 0, 0, 0, 1)
	exchange[uint16](t, q, "uint16", 0, 0, 0, 1)
	exchange[float32](t, q, "float32", 0, 0, 0, 1)
	exchange[float64](t, q, "float64", 0, 0, 0, 1)
	exchange[complex64](t, q, "complex64", 0, 0, 0, 1)
	exchange[complex128](t, q, "complex128", 0, 0, 0, 1)
	zero, one := simt.ToFloat16(0.0), simt.ToFloat16(1.0)
	exchange(t, q, "float16", zero, zero, zero, one)
}

func TestNumPyUsesOurMemory(t *testing.T) {
	q := open(t, "host")
	python(t, "%s", prelude)
	const bytes = 1 << 20
	x, _ := array.Full[int32](q, 3, bytes/4)
	tensor, err := ExportVersioned(q, x)
	must(t, err)
	python(t, "x = take(%p, True); x[:2] += [1, 2]", tensor)
	expect(t, x.Slice(":3"), "[3] [4 5 3]")

	tensor, err = ExportVersioned(q, x.Slice("1").Broadcast(2))
	must(t, err)
	x.Free()
	held := q.Memory().InUse
	python(t, "y = take(%p, True); assert y.tolist() == [5, 5] and not y.flags.writeable; del x, y", tensor)
	eventually(t, "NumPy's deleters return the memory", func() bool { return q.Memory().InUse <= held-bytes+4096 })
}

func TestWeUseNumPysMemory(t *testing.T) {
	q := open(t, "host")
	python(t, "%s\nx = np.array([[0.0, 1, 2], [3, 4, 5]])", prelude)
	view, err := ImportVersioned[float64](q, fromNumPy(t, "x[::-1, 1:]", true))
	must(t, err)
	must(t, view.MulScalar(10).Into(view))
	expect(t, view, "[2 2] [40 50 10 20]")
	python(t, "assert x.tolist() == [[0, 10, 20], [3, 40, 50]], x")

	fixed, err := ImportVersioned[float64](q, fromNumPy(t, "np.broadcast_to(x[1], (1, 3))", true))
	must(t, err)
	wantError(t, fixed.Fill(0), "read-only")

	python(t, "watch = weakref.ref(x); del x; assert watch() is not None")
	view.Free()
	fixed.Free()
	eventually(t, "our deleters free NumPy's array", func() bool {
		python(t, "ctypes.c_void_p.from_address(%p).value = None if watch() is None else %[1]p", &mailbox)
		return mailbox == nil
	})
}
