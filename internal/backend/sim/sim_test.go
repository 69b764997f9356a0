package sim_test

import (
	"testing"

	"github.com/anywarp/anywarp/internal/backend/backendtest"
	"github.com/anywarp/anywarp/internal/backend/sim"
)

func TestContract(t *testing.T) {
	devices, err := sim.Devices()
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range devices {
		t.Run(d.Info().Backend, func(t *testing.T) { backendtest.Run(t, d) })
	}
}
