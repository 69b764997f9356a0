package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Python returns the interpreter that has PyTorch and its like, once it has imported a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	const variable = "ANYWARP_TORCH_PYTHON"
	python := cmp.Or(os.Getenv(variable), "python3")
	if output, err := exec.Command(python, "-c", "import "+module).CombinedOutput(); err != nil {
		Missing(t, fmt.Errorf("%s has no %s; point %s at one that has: %w\n%s", python, module, variable, err, output))
	}
	return python
}
