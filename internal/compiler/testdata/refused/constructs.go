// Package refused holds valid Go that lies outside the kernel subset. Each
// kernel, with the declarations that follow it, has one comment that stands on
// the line to blame and quotes parts of the error.
package refused

import "github.com/anywarp/anywarp/simt"

func Go(t simt.Thread) {
	go t.Sync() // want "go statements" "launch more threads"
}

func Defer(t simt.Thread) {
	defer t.Sync() // want "defer" "before each return"
}

func Goto(t simt.Thread, x []int) {
	goto end // want "goto" "labelled break"
end:
}

func Select(t simt.Thread) {
	select {} // want "channels" "atomics"
}

func Channel(t simt.Thread) {
	var c chan int // want "channels"
	<-c
}

func Map(t simt.Thread, x []int) {
	x[0] = map[int]int{1: 2}[x[1]] // want "maps" "use a slice"
}

func CommaOK(t simt.Thread, x []int, on []bool) {
	x[0], on[0] = map[int]int{}[1] // want "maps"
}

func String(t simt.Thread, x []byte) {
	x[0] = "text"[x[1]] // want "type string" "slice of bytes"
}

func StringRange(t simt.Thread, x []rune) {
	for _, x[0] = range "text" { // want "type string"
	}
}

func ToString(t simt.Thread, x []byte) {
	_ = string(x) // want "type string"
}

func FromString(t simt.Thread, x []byte) {
	copy(x, []byte("text")) // want "string"
}

func Interface(t simt.Thread, x []int) {
	var boxed any = x[0] // want "interfaces" "type parameter"
	_ = boxed
}

func InterfaceArgument(t simt.Thread, x []int) {
	func(...any) {}(x[0]) // want "interfaces"
}

func InterfaceFromResults(t simt.Thread, x []int) {
	func(any, any) {}(func() (int, int) { return 1, 2 }()) // want "interfaces"
}

func InterfaceComparison(t simt.Thread, x []int, on []bool) {
	on[0] = x[0] == any(1) // want "interfaces"
}

func ErrorResult(t simt.Thread) {
	_ = mayFail()
}

func mayFail() error { return nil } // want "interfaces"

func Assertion(t simt.Thread, x []int) {
	x[0] = any(x[1]).(int) // want "type assertions"
}

func TypeSwitch(t simt.Thread, x []int) {
	switch any(x[0]).(type) { // want "type switches" "one function for each type"
	}
}

func Make(t simt.Thread) {
	_ = make([]int, 4) // want "make" "cannot allocate"
}

func Append(t simt.Thread, x []int) {
	_ = append(x, 1) // want "append" "cannot allocate"
}

func Panic(t simt.Thread) {
	panic("no") // want "panic" "array argument"
}

func Print(t simt.Thread) {
	println(t.Index()) // want "println"
}

func NilSlice(t simt.Thread, x []int) {
	if x == nil { // want "slice with nil" "test its length"
		return
	}
}

func NilSliceCase(t simt.Thread, x []int) {
	switch x {
	case nil: // want "slice with nil"
	}
}

func NilSliceByConversion(t simt.Thread, x []int, on []bool) {
	on[0] = (*[0]int)(x) == nil // want "slice converted to *[0]int"
}

func DeadOnThisDevice(t simt.Thread) {
	if t.WarpSize() == 64 {
		println() // want "println"
	}
}

func Recursion(t simt.Thread, x []int) {
	x[0] = factorial(x[0])
}

func factorial(n int) int {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1) // want "recursion" "use a loop"
}

func MutualRecursion(t simt.Thread) { ping() }

func ping() { pong() }
func pong() { ping() } // want "recursion"

func FuncVariable(t simt.Thread, x []float32) {
	f := simt.Sin // want "func variable that changes" "branch around the calls"
	if x[0] > 0 {
		f = simt.Cos
	}
	x[0] = f(x[0])
}

func NilFunc(t simt.Thread) {
	var f func()
	f() // want "a nil func"
}

func FuncField(t simt.Thread) {
	_ = struct{ f func() }{t.Sync} // want "a func inside" "argument of its own"
}

func FuncSlice(t simt.Thread) {
	for _, f := range []func(){t.Sync} { // want "a func inside"
		f()
	}
}

func FuncChoice(t simt.Thread, x []float32) {
	x[0] = choose(x[0] > 0)(x[0])
}

func choose(sine bool) func(float32) float32 {
	if sine {
		return simt.Sin // want "func returned from inside" "branch inside it"
	}
	return simt.Cos
}

func FuncFromLoop(t simt.Thread, x []int) {
	x[0] = firstPositive(x)()
}

func firstPositive(x []int) func() int {
	for i := 0; ; i++ {
		if v := x[i]; v > 0 {
			return func() int { return v } // want "func returned from inside"
		}
	}
}

func FuncNeverReturned(t simt.Thread) {
	forever()() // want "a nil func"
}

func forever() func() {
	for {
	}
}

func StringParameter(t simt.Thread, name string) {} // want "type string"

func PointerParameter(t simt.Thread, p *int) {} // want "parameter p" "only numbers and bools"

func NestedSliceParameter(t simt.Thread, rows [][]int) {} // want "each element of parameter rows"

func SliceFieldParameter(t simt.Thread, s struct{ x []int }) {} // want "parameter s"

func Result(t simt.Thread) int { return 0 } // want "returns nothing"

func Generic[T any](t simt.Thread) {
	var v T // want "type argument T" "use it in a parameter"
	_ = v
}
