package conformance_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/compiler/ptx"
	"github.com/anywarp/anywarp/internal/engine"
)

// TestPTX is as near as a machine with no GPU comes to TestCUDA. The simulator
// runs each kernel as it is compiled for a GPU, without the checks that a GPU
// goes without, and NVIDIA's assembler must accept it.
func TestPTX(t *testing.T) {
	ptxas, err := exec.LookPath("ptxas")
	if err != nil {
		t.Skip("NVIDIA's ptxas is not on PATH")
	}
	simulators, err := sim.Devices()
	if err != nil {
		t.Fatal(err)
	}
	q, err := engine.NewDevice(&assembler{Device: simulators[0], ptxas: ptxas, dir: t.TempDir()}, "sim32").NewQueue()
	if err != nil {
		t.Fatal(err)
	}
	runSuite(t, (*device.Queue)(q))
}

type assembler struct {
	backend.Device
	ptxas, dir string
}

func (a *assembler) Info() backend.Info {
	info := a.Device.Info()
	info.Checker = false
	return info
}

func (a *assembler) Load(p backend.Program) (backend.Kernel, error) {
	// Assembling takes most of the time, so the kernels share out the architectures.
	architectures := [...]int{75, 90, 120}
	sm := architectures[len(p.IR.Body.Instrs)%len(architectures)]
	text, err := ptx.Emit(p.IR, sm)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(a.dir, "*.ptx")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if output, err := exec.Command(a.ptxas, fmt.Sprintf("-arch=sm_%d", sm), "-o", file.Name()+".cubin", file.Name()).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("ptxas for sm_%d: %w\n%s", sm, err, output)
	}
	return a.Device.Load(p)
}
