// Package snippet is what the manual's fragments of Go may use without importing or declaring it.
// Names in the prose are looked for in these packages too.
package snippet

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"image"
	"image/png"
	"iter"
	"log"
	"math"
	"math/bits"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/dlpack"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/gonum"
	"github.com/anywarp/anywarp/images"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/kerneltest"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/moe"
	"github.com/anywarp/anywarp/mtx"
	"github.com/anywarp/anywarp/npy"
	"github.com/anywarp/anywarp/npz"
	"github.com/anywarp/anywarp/ragged"
	"github.com/anywarp/anywarp/random"
	"github.com/anywarp/anywarp/safetensors"
	"github.com/anywarp/anywarp/simt"
)

var (
	q, other *device.Queue
	ctx      context.Context
	err      error
	n        int
	file     *os.File

	x, y, w, bias, saved, carried *array.Array[float32]
	queries, corpus               *array.Array[simt.Float16]
	indexes                       *array.Array[int64]
	palette                       *array.Array[uint8]

	routes      *ragged.Shape
	logProbs    *array.Array[float32]
	lengths     []int
	transcripts [][]int32

	layer   *moe.Layer
	ids     *array.Array[int32]
	weights *array.Array[float32]

	text    string
	fatbin  []byte
	handle  uintptr
	pointer unsafe.Pointer
	free    func()
)
