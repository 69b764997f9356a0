//go:build thorough

package hip_test

import (
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/backend/hip"
	"github.com/anywarp/anywarp/internal/backend/hip/hiptest"
	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/raw/rawtest"
	"github.com/anywarp/anywarp/internal/toolchain"
)

func TestRaw(t *testing.T) {
	q, err := engine.NewDevice(hip.StandIn(t, hiptest.ROCm6)[0], "hip").NewQueue()
	drivertest.Must(t, err)
	defer func() { drivertest.Must(t, q.Close()) }()
	s := rawtest.Suite{Queue: (*device.Queue)(q), StandIn: true, MostShared: 64 << 10}
	t.Run("binaries", s.Binaries)
	_, err = rtc.Open()
	toolchain.Missing(t, err)
	t.Run("sources", s.Sources)
}
