package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/doctor"
	"github.com/anywarp/anywarp/internal/doctor/machine"
	"github.com/anywarp/anywarp/internal/doctor/system/systemtest"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// A patient is a Debian machine with build tools, a Python and no devices.
type patient struct {
	systemtest.Machine
	t     *testing.T
	stdin io.Reader
}

const sitePackages = "/venv/lib/python3.11/site-packages/"

func newPatient(t *testing.T) *patient {
	p := &patient{Machine: systemtest.New(t), t: t}
	p.Write("/etc/os-release", "ID=debian\n")
	for _, program := range []string{"cc", "c++", "make", "cmake", "pkg-config"} {
		p.Write("/usr/bin/"+program, "")
	}
	p.Write("/venv/bin/python", "")
	p.Write("/venv/pyvenv.cfg", "version = 3.11.7\n")
	p.Write(sitePackages+"README", "")
	t.Setenv("PATH", p.At("/venv/bin")+":"+p.At("/usr/bin"))
	return p
}

func (p *patient) install(name, version string) {
	p.Write(sitePackages+name+"-"+version+".dist-info/METADATA", "Name: "+name+"\nVersion: "+version+"\n")
}

// examine checks the exit status, and that the output has all the words.
func (p *patient) examine(args []string, status int, words ...string) string {
	p.t.Helper()
	var output strings.Builder
	cmd := newDoctorCommand(p.System, func() machine.Trial { return machine.Trial{} })
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetIn(p.stdin)
	cmd.SetOut(&output)
	got := conclude(&output, cmd.Execute())
	if got != status || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(output.String(), word) }) {
		p.t.Errorf("%q: want status %d and %q; got %d and\n%s", args, status, words, got, &output)
	}
	return output.String()
}

func TestDoctorNamesThePackageOfAMissingModule(t *testing.T) {
	p := newPatient(t)
	p.Write("/src/CMakeLists.txt", `project(kernel CXX)
option(PIN "Pin threads" ON)
find_package(PkgConfig REQUIRED)
if(PIN)
  pkg_search_module(HWLOC REQUIRED IMPORTED_TARGET hwloc)
endif()
`)
	project := []string{p.At("/src")}
	p.examine(project, 1, "CMakeLists.txt:5", "apt install libhwloc-dev")
	p.examine([]string{"-DPIN:BOOL=OFF", p.At("/src/CMakeLists.txt")}, 0)
	p.Write("/etc/os-release", "ID=rhel\n")
	p.examine(project, 1, "dnf install hwloc-devel")
}

func TestDoctorKeepsAVendorsTorch(t *testing.T) {
	p := newPatient(t)
	t.Setenv("ROCM_PATH", p.DTK("/opt/dtk", "26.04"))
	p.install("torch", "2.5.1+das.opt1.dtk2604")
	p.Write(sitePackages+"torch/version.py", "__version__ = '2.5.1'\ncuda = None\nhip = '6.3.26113'\n")
	p.Write("/src/pyproject.toml", "[build-system]\nrequires = ['setuptools', 'torch']\n[project]\nname = 'k'\ndependencies = ['torch']\n")
	p.examine([]string{p.At("/src")}, 1, "Hygon", "--no-build-isolation --no-deps", "PYTORCH_ROCM_ARCH=gfx936")
	p.examine([]string{"--for", "gfx928", p.At("/src")}, 1, "PYTORCH_ROCM_ARCH=gfx928")
}

func TestDoctorFindsAnOldCython(t *testing.T) {
	p := newPatient(t)
	p.install("Cython", "0.23")
	p.Write("/src/pyproject.toml", "[build-system]\nrequires = ['cython>=0.28']\n")
	p.examine([]string{"--python", p.At("/venv/bin/python"), p.At("/src")}, 1, "0.23", "pip install 'cython>=0.28'")
}

func TestDoctorFollowsALogToTheLibraryThatLacksTheGPU(t *testing.T) {
	built, err := filepath.Abs("testdata/inspect")
	if err != nil {
		t.Fatal(err)
	}
	p := newPatient(t)
	p.stdin = strings.NewReader("Traceback (most recent call last):\nRuntimeError: Native API failed. Native API returns: -42 (PI_ERROR_INVALID_BINARY)\n")
	p.examine([]string{"--log=-", "--for=sm_80", built}, 1, "standard input:2", "anywarp inspect --for sm_80", "libscale.so")
}

func TestDoctorPointsCMakeAtAPythonPackage(t *testing.T) {
	p := newPatient(t)
	p.install("pybind11", "2.13.6")
	config := p.Write(sitePackages+"pybind11/share/cmake/pybind11/pybind11Config.cmake", "")
	log := p.Write("/log", "CMake Error at CMakeLists.txt:3 (find_package):\n  Could not find a package configuration file provided by \"pybind11\" with\n  any of the following names:\n")
	p.examine([]string{"--log", log}, 1, "-Dpybind11_DIR="+filepath.Dir(config))
}

func TestDoctorExcusesRocmSMI(t *testing.T) {
	p := newPatient(t)
	tool := p.Write("/usr/bin/rocm-smi", "")
	p.examine([]string{"--log", p.Write("/log", "Tensile::FATAL: Failed to locate rocm-smi\n")}, 1, "cross-build", "project's fault", tool)
}

func TestDoctorJSON(t *testing.T) {
	p := newPatient(t)
	if text := p.examine([]string{"--json"}, 0, `"findings": []`); strings.Contains(text, "null") {
		t.Errorf("a list is null in\n%s", text)
	}
	t.Setenv("CUDA_HOME", "/no\x1b[2Jwhere")
	p.examine(nil, 1, `CUDA_HOME=/no\x1b[2Jwhere`, "0 errors and 1 warning.")
	var report doctor.Report
	if err := json.Unmarshal([]byte(p.examine([]string{"--json"}, 1)), &report); err != nil || report.Findings[0].ID != "variable-points-nowhere" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestDoctorRefusesBadInput(t *testing.T) {
	p := newPatient(t)
	for want, args := range map[string][]string{
		"the project: stat":     {p.At("/gone")},
		"give a log with --log": {p.Write("/build.log", "")},
		"unknown flag":          {"--jsn"},
		"--log: open":           {"--log", p.At("/gone")},
		"--python:":             {"--python", p.At("/gone")},
		"--for: the target is":  {"--for", ""},
		`"X" is not NAME=VALUE`: {"-DX"},
	} {
		p.examine(args, 2, want)
	}
	// A damaged project is a finding, and not bad input.
	p.examine([]string{filepath.Dir(p.Write("/src/pyproject.toml", "[project"))}, 1, "pyproject.toml")
}

func TestDoctorRunsAKernelOnEachDevice(t *testing.T) {
	trial := tryDevices()
	if !slices.ContainsFunc(trial.Devices, func(d machine.Device) bool { return d.Filter == "host:cpu:0" }) {
		t.Errorf("the host is not in %+v", trial)
	}
	for _, d := range trial.Devices {
		if d.Failure != "" {
			t.Errorf("%s: %s", d.Filter, d.Failure)
		}
	}
	if failure := tryDevice(os.Args[0], "host:cpu:7"); !strings.Contains(failure, "host:cpu:7") {
		t.Errorf("a device that is not there gave %q", failure)
	}
}

func TestDoctorOutlivesADriverThatCrashes(t *testing.T) {
	dir := t.TempDir()
	build := exec.Command("gcc", "-shared", "-fPIC", "-xc", "-", "-o", filepath.Join(dir, "libcuda.so.1"))
	build.Stdin = strings.NewReader("#include <stdlib.h>\n__attribute__((constructor)) static void crash(void) { abort(); }")
	toolchain.Missing(t, build.Run())
	t.Setenv("LD_LIBRARY_PATH", dir)
	if trial := tryDevices(); !strings.Contains(trial.Failure, "SIGABRT") {
		t.Errorf("got %+v", trial)
	}
}
