package rtc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dylib"
)

// hiprtc is the part of hiprtc.h that we use.
type hiprtc struct {
	create, compileProgram, destroy uintptr
	codeSize, code, logSize, log    uintptr
	errorString                     uintptr
}

func (h *hiprtc) bind(library *dylib.Library) error {
	return bind(library, map[string]*uintptr{
		"hiprtcCreateProgram":     &h.create,
		"hiprtcCompileProgram":    &h.compileProgram,
		"hiprtcDestroyProgram":    &h.destroy,
		"hiprtcGetCodeSize":       &h.codeSize,
		"hiprtcGetCode":           &h.code,
		"hiprtcGetProgramLogSize": &h.logSize,
		"hiprtcGetProgramLog":     &h.log,
		"hiprtcGetErrorString":    &h.errorString,
	})
}

func bind(library *dylib.Library, functions map[string]*uintptr) error {
	for name, address := range functions {
		if *address = library.Symbol(name); *address == 0 {
			return fmt.Errorf("%s has no %s; install a newer one", library.Path, name)
		}
	}
	return nil
}

//go:uintptrescapes
func (h *hiprtc) call(function uintptr, args ...uintptr) error {
	code := uint32(dylib.Call(function, args...))
	if code == 0 {
		return nil
	}
	return errors.New(cmp.Or(dylib.StringAt(dylib.Call(h.errorString, uintptr(code))), fmt.Sprint("error ", code)))
}

func (h *hiprtc) compile(text string, options []string) ([]byte, error) {
	defer dylib.GuardSignals()()
	var program uintptr
	err := h.call(h.create, uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(dylib.CString(text))), uintptr(unsafe.Pointer(dylib.CString("kernel.hip"))), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.call(h.destroy, uintptr(unsafe.Pointer(&program))) }() // it fails only for no program

	var pinner runtime.Pinner // the options' addresses travel inside an array
	defer pinner.Unpin()
	list := make([]*byte, len(options))
	for i, option := range options {
		list[i] = dylib.CString(option)
		pinner.Pin(list[i])
	}
	if err := h.call(h.compileProgram, program, uintptr(len(list)), uintptr(unsafe.Pointer(&list[0]))); err != nil {
		log, _ := h.read(program, h.logSize, h.log)
		return nil, fmt.Errorf("%w\n%s", err, dylib.Text(log))
	}
	code, err := h.read(program, h.codeSize, h.code)
	if err == nil && len(bytes.Trim(code, "\x00")) == 0 {
		err = errors.New("it produced no code")
	}
	return code, err
}

func (h *hiprtc) read(program, getSize, get uintptr) ([]byte, error) {
	var size uintptr
	if err := h.call(getSize, program, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	data := make([]byte, size+1) // versions differ on whether a final zero is counted
	return data[:size], h.call(get, program, uintptr(unsafe.Pointer(&data[0])))
}
