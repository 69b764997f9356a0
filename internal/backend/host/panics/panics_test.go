package panics_test

import (
	"errors"
	"math/bits"
	"runtime"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/host/panics"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

func here() ir.Pos {
	_, file, line, _ := runtime.Caller(1)
	return ir.Pos{File: file, Line: line}
}

func catch(f func()) (fault *ir.Fault) {
	defer func() { fault = panics.Fault("K", recover()) }()
	f()
	return nil
}

func TestFault(t *testing.T) {
	var (
		zero    int
		nowhere *int
		three   = make([]int, 3)
	)
	for _, c := range []struct {
		message string
		pos     ir.Pos
		f       func()
	}{
		{"integer divide by zero", here(), func() { three[0] = 1 / zero }},
		{"integer divide by zero", here(), func() { bits.Div64(0, 1, uint64(zero)) }},
		{"index out of range [5] with length 3", here(), func() { three[zero+5] = 1 }},
		{"nil pointer dereference", here(), func() { *nowhere = 1 }},
		{"runtime error: mine", here(), func() { panic(errors.New("runtime error: mine")) }},
	} {
		want := ir.Fault{Kernel: "K", Pos: c.pos, Message: c.message}
		if got := catch(c.f); *got != want {
			t.Errorf("got %v, want %v", got, &want)
		}
	}
}
