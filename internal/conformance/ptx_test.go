//go:build thorough

package conformance_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/ptx"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// TestPTX is as near as a machine with no GPU comes to TestCUDA. The simulator
// runs each kernel as it is compiled for a GPU, without the checks that a GPU
// goes without, and NVIDIA's assembler must accept it.
func TestPTX(t *testing.T) {
	ptxas, err := sdk.Program(sdk.PTXAssembler)
	toolchain.Missing(t, err)
	dir := t.TempDir()
	runSuite(t, openInspector(t, func(k *ir.Kernel) error { return assemble(k, ptxas, dir) }))
}

func assemble(k *ir.Kernel, ptxas, dir string) error {
	// Assembling takes most of the time, so the kernels share out the architectures.
	architectures := [...]int{75, 90, 120}
	sm := architectures[len(k.Body.Instrs)%len(architectures)]
	if k.Needs != 0 {
		sm = 90
	}
	_, err := assembleFor(k, sm, ptxas, dir)
	return err
}

// assembleFor returns what the assembler says of a kernel's resources.
func assembleFor(k *ir.Kernel, sm int, ptxas, dir string) (report string, err error) {
	text, err := ptx.Emit(k, sm)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "*.ptx")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	arch := fmt.Sprint("sm_", sm)
	if k.Needs&ir.GroupHalves != 0 {
		arch += "a"
	}
	output, err := exec.Command(ptxas, "-v", "-arch", arch, "-o", file.Name()+".cubin", file.Name()).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("ptxas for %s: %w\n%s", arch, err, output)
	}
	return string(output), nil
}
