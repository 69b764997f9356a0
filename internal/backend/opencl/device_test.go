package opencl

import (
	"errors"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/backendtest"
)

func TestContract(t *testing.T) {
	devices, err := Devices()
	if errors.Is(err, backend.ErrAbsent) {
		t.Skip(err)
	}
	backendtest.Run(t, devices[0])
}
