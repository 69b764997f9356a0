package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Python returns whichever of the tests' two interpreters can import a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	var reason error
	for _, variable := range []string{"ANYWARP_PYTHON", "ANYWARP_TORCH_PYTHON"} {
		python := cmp.Or(os.Getenv(variable), "python3")
		output, err := exec.Command(python, "-c", "import "+module).CombinedOutput()
		if err == nil {
			return python
		}
		reason = fmt.Errorf("%s has no %s; point %s at one that has: %w\n%s", python, module, variable, err, output)
	}
	Missing(t, reason)
	return ""
}
