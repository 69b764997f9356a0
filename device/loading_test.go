package device

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/opencl"
)

const filterVariable = "ANYWARP_TEST_FILTER"

// A library stays loaded, so each filter has a process of its own.
func TestOpenLoadsOnlyWhatItNeeds(t *testing.T) {
	filter, isChild := os.LookupEnv(filterVariable)
	if !isChild {
		for _, filter := range []string{"", "host", "cpu", "sim64"} {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), filterVariable+"="+filter, "ANYWARP_DEVICE=")
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("Open(%q): %v\n%s", filter, err, output)
			}
		}
		return
	}

	needless := `lib(cuda|amdhip64|galaxyhip|OpenCL)\.so`
	switch backend := open(t, filter).Device().Backend; {
	case filter != "":
	case backend == "cuda":
		needless = `lib(amdhip64|galaxyhip|OpenCL)\.so`
	case backend == "hip" || !opencl.MayHaveIntelGPU():
		needless = `libOpenCL\.so`
	default:
		t.Skip("this machine may need every library")
	}
	loaded, _ := os.ReadFile("/proc/self/maps") // which only Linux has
	if library := regexp.MustCompile(needless).Find(loaded); library != nil {
		t.Errorf("%s is loaded", library)
	}
}
