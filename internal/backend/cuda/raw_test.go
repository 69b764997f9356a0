//go:build thorough

package cuda_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend/cuda"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/raw/rawtest"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/toolchain"
	"github.com/anywarp/anywarp/kernel"
)

func rawSuite(t *testing.T, flags ...string) rawtest.Suite {
	return rawtest.Suite{Queue: (*device.Queue)(cuda.StandInQueue(t, flags...)), StandIn: true, MostShared: 99 << 10}
}

func TestRawBinaries(t *testing.T) {
	t.Run("sm_89", rawSuite(t).Binaries)
	t.Run("sm_90", rawSuite(t, "-DSM=90", "-DNO_GRAPHS").Binaries)

	k, err := kernel.FromBinary(rawtest.File("compressed.fatbin"), "echo")
	drivertest.Must(t, err)
	drivertest.WantError(t, k.Launch(rawSuite(t, "-DNO_PARAM_INFO").Queue, kernel.Grid(1, 1)), "nvcc --no-compress")
}

func TestRawSources(t *testing.T) {
	t.Setenv(cache.DirVariable, "off")
	_, err := sdk.Locate(sdk.NVRTC(sdk.NewestCUDA))
	toolchain.Missing(t, err)
	t.Run("cubin", rawSuite(t, "-DSM=90", "-DVERSION=13000").Sources)
	t.Run("PTX for an unknown GPU", rawSuite(t, "-DSM=990", "-DVERSION=13000").Sources)
}

// While a launch is held back, another queue may read its const arrays, and must wait for the rest.
func TestRawOrdersQueues(t *testing.T) {
	q := rawSuite(t).Queue
	k, err := kernel.FromBinary(rawtest.File("echo.ptx"), "echo")
	check.OK(t, err)
	typed, err := kernel.FromBinary(bytes.ReplaceAll(rawtest.File("echo.ptx"), []byte("entry echo"), []byte("entry _Z4copyPxPKfif6Record")), "copy")
	check.OK(t, err)
	out, x, constant := check.Upload(t, q, make([]int64, 12)), check.Upload(t, q, []float32{1}), check.Upload(t, q, []float32{2})
	held, err := q.Child()
	check.OK(t, err)
	release := make(chan struct{})
	check.OK(t, (*engine.Queue)(held).Run(nil, func([][]byte) error { <-release; return nil }))
	check.OK(t, k.Launch(held, kernel.Grid(5, 1), out, x, 0, float32(0), [3]int64{}))
	check.OK(t, typed.Launch(held, kernel.Grid(1, 1), nil, constant, 0, float32(0), [3]int64{}))

	if got := check.Download(t, constant); got[0] != 2 {
		t.Errorf("the const array holds %v", got)
	}
	time.AfterFunc(20*time.Millisecond, func() { close(release) })
	if got := check.Download(t, out); got[0] != 5 {
		t.Errorf("got %v before the launch had written it", got)
	}
	check.OK(t, held.Close())
}
