package refused

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/simt"
)

func Printf(t simt.Thread) {
	fmt.Println(t.Index()) // want "fmt.Println" "package fmt has registered no source"
}

func Random(t simt.Thread, x []float64) {
	x[0] = rand.Float64() // want "rand"
}

func GenericImport(t simt.Thread, x []int) {
	most := slices.Max(x) // want "slices.Max" "only math, math/bits, cmp and iter"
	x[0] = most
}

func Unsafe(t simt.Thread, x []uintptr) {
	x[0] = unsafe.Sizeof(x[0]) // want "unsafe.Sizeof"
}

func Bessel(t simt.Thread, x []float64) {
	x[0] = math.J0(x[0]) // want "math.J0"
}

func ForeignType(t simt.Thread, x []int64) {
	var d time.Duration // want "not registered"
	x[0] = int64(d)
}

func ForeignField(t simt.Thread, timings []timing) {} // want "not registered"

type timing struct{ elapsed time.Duration }

func ForeignConstant(t simt.Thread, x []int) {
	x[0] = second // want "not registered"
}

const second = int(time.Second)

func ForeignCase(t simt.Thread, x []int) {
	switch x[0] {
	case second: // want "not registered"
	}
}

func ForeignKey(t simt.Thread, x []int) {
	x[0] = len([]int{january: 1}) // want "registered"
}

const january = int(time.January)

func ForeignLength(t simt.Thread, x []int) {
	var a months // want "not registered"
	x[0] = len(a)
}

type months [time.December]int

func ForeignResult(t simt.Thread, x []int) {
	x[0] = int(pause())
}

func pause() time.Duration { return 5 } // want "not registered"

func UnregisteredFunc(t simt.Thread, x []int) {
	x[0] = hostOnly() // want "undefined: hostOnly" "only registered files"
}

func UnregisteredMethod(t simt.Thread, x []int) {
	x[0] = counter{}.hostOnly() // want "hostOnly undefined" "only registered files"
}
