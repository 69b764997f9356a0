package opencl

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/toolchain"
)

//go:embed api.go
var apiSource string

// The headers hide all that is newer than the version asked for.
func TestAPIMatchesHeader(t *testing.T) {
	_, err := os.Stat("/usr/include/CL/cl_ext.h")
	toolchain.Missing(t, err)
	var c strings.Builder
	c.WriteString("#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl_ext.h>\n")
	for _, symbol := range symbols {
		fmt.Fprintf(&c, "_Static_assert(sizeof &%s, %[1]q);\n", symbol)
	}
	for code, name := range statusNames {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, %[1]q);\n", name, code)
	}
	constants := regexp.MustCompile(`= (\S+) +// (CL_\w+)\n`).FindAllStringSubmatch(apiSource, -1)
	if named := strings.Count(apiSource, "// CL_"); len(constants) != named || named == 0 {
		t.Fatalf("understood %d of %d constants", len(constants), named)
	}
	for _, match := range constants {
		fmt.Fprintf(&c, "_Static_assert(%s == %s, %[2]q);\n", match[1], match[2])
	}
	drivertest.BuildStandIn(t, filepath.Join(t.TempDir(), "assertions.so"), c.String())
}
