package hip

import (
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"weak"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/backend/hip/hiptest"
	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/prebuilt"
	"github.com/anywarp/anywarp/internal/toolchain"
)

func standIn(t *testing.T, f hiptest.Flavour, flags ...string) []backend.Device {
	t.Helper()
	devices, err := list(hiptest.Load(t, hiptest.Install(t, f, flags...)))
	must(t, err)
	return devices
}

// hollowCode is as much of a code object as a stand-in reads.
func hollowCode(processor, entry string) []byte {
	names := "\x00" + entry + ".kd\x00"
	header := elf.Header64{
		Machine: uint16(elf.EM_AMDGPU),
		Flags:   map[string]uint32{"gfx906": 0x2f, "gfx90a": 0x3f, "gfx1035": 0x3d, "gfx936": 0xff}[processor],
		Shoff:   uint64(binary.Size(elf.Header64{}) + len(names)),
	}
	copy(header.Ident[:], elf.ELFMAG)
	code, _ := binary.Append(nil, binary.LittleEndian, header)
	return append(code, names...)
}

// imitated is a device whose probe needs no compiler.
func imitated(b backend.Device) drivertest.Subject {
	d := b.(*device)
	return drivertest.Subject{Device: d, LoadProbe: func(k *ir.Kernel) (backend.Kernel, error) {
		return d.loadCode(k, cfamily.Source{Entry: "probe", Block: k.Block}, hollowCode(d.target.Processor, "probe"))
	}}
}

func TestStandIns(t *testing.T) {
	for _, test := range []struct {
		flavour             hiptest.Flavour
		driver, arch, other string
		otherLanes          int
	}{
		{hiptest.ROCm5, "ROCm 5.7", "gfx90a:sramecc+:xnack-", "gfx1035", 32},
		{hiptest.ROCm6, "ROCm 6.3", "gfx90a:sramecc+:xnack-", "gfx1035", 32},
		{hiptest.DTK, "DTK 25.04.4", "gfx936:sramecc+:xnack-", "gfx906:sramecc-:xnack-", 64},
		{hiptest.OldDTK, "DTK 25.04.4", "gfx936:sramecc+:xnack-", "gfx906:sramecc-:xnack-", 64},
	} {
		t.Run(string(test.flavour), func(t *testing.T) {
			devices := standIn(t, test.flavour)
			checkInfo(t, devices[0], test.driver, test.arch)
			if got := devices[1].Info(); got.Arch != test.other || got.WarpSize != test.otherLanes {
				t.Errorf("the second device is %+v", got)
			}
			wantError(t, devices[2].Open(), "gfx1030 reports warps of 64 lanes, and code for gfx1030 has 32")

			// Side by side, so that threads pass from one device to the other.
			for _, d := range devices[:2] {
				t.Run(d.Info().Name, func(t *testing.T) {
					t.Parallel()
					imitated(d).Run(t)
				})
			}
		})
	}
}

func checkInfo(t *testing.T, d backend.Device, driver, arch string) {
	t.Helper()
	want := backend.Info{
		Backend: "hip", Kind: "gpu", Name: "Stand-in 0", Arch: arch, Driver: driver,
		WarpSize: 64, Units: 104, UnitThreads: 2560, BlockThreads: 1024,
		GridBlocks: [3]int{1<<31 - 1, 65535, 65535}, SharedBytes: 64 << 10, Memory: 1 << 30,
	}
	if strings.HasPrefix(arch, "gfx90a") {
		want.MatrixUnits, want.MatrixOptIn = ir.WarpHalves, true
	}
	if got := d.Info(); got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestUnknownNumbersAreNotBelieved(t *testing.T) {
	_, err := list(hiptest.Load(t, hiptest.Install(t, hiptest.AlienDTK)))
	wantError(t, err, "GPU 0: this DTK (25.04.4, found through ROCM_PATH) describes it in a way that we cannot read")
}

func TestStandInMishaps(t *testing.T) {
	devices := standIn(t, hiptest.ROCm6)
	d := devices[0].(*device)
	must(t, d.Open())
	code := hollowCode("gfx90a", "k")
	watch := weak.Make(&code[0])
	_, err := d.loadCode(emptyKernel("k", d), cfamily.Source{Entry: "k", Block: [3]int{1, 1, 1}}, code)
	must(t, err)
	if runtime.GC(); watch.Value() == nil {
		t.Error("a module's image was collected")
	}
	drivertest.RunMishaps(t, imitated(d), imitated(devices[1]), "hipStreamSynchronize: hipErrorIllegalAddress (in words)")
}

func TestTrapIsToldFromRefusedLaunch(t *testing.T) {
	d := standIn(t, hiptest.ROCm6, "-DREPEATS_FAULTS")[0].(*device)
	must(t, d.Open())
	s, err := d.NewStream()
	must(t, err)
	k, err := d.loadCode(emptyKernel("bounded", d), cfamily.Source{Entry: "bounded", Block: [3]int{512, 1, 1}}, hollowCode("gfx90a", "bounded"))
	must(t, err)
	_, err = s.Launch(&backend.Launch{Kernel: k, Grid: [3]int{1, 1, 1}})
	wantError(t, err, "hipErrorLaunchFailure")
	must(t, s.Wait())

	imitated(d).Ruin(t, s, drivertest.LaunchFailed)
	first := s.Wait()
	wantError(t, first, "Stand-in 0 is unusable", "hipErrorLaunchFailure", "sim64")
	if _, err := d.Alloc(1); !errors.Is(err, first) || !errors.Is(err, backend.ErrLost) {
		t.Errorf("a later call returned %v", err)
	}
}

// The end of a copy is polled for, maybe after its stream was closed.
func TestEventsOutliveTheirStream(t *testing.T) {
	d := standIn(t, hiptest.ROCm6)[0]
	must(t, d.Open())
	s, err := d.NewStream()
	must(t, err)
	e, err := s.Record(false)
	must(t, err)
	must(t, errors.Join(s.Wait(), s.Close()))
	if occurred, err := e.Occurred(); !occurred {
		t.Errorf("the event has not occurred: %v", err)
	}
}

func TestStandInWithRealCompiler(t *testing.T) {
	devices := standIn(t, hiptest.ROCm6)
	_, err := rtc.Open()
	toolchain.Missing(t, err)
	for _, d := range devices[:2] {
		t.Run(d.Info().Arch, func(t *testing.T) { testCompiled(t, d.(*device)) })
	}
}

// TestNoCompiler goes through Devices, in a process whose only HIP is a stand-in.
func TestNoCompiler(t *testing.T) {
	const child = "ANYWARP_TEST_CHILD"
	if os.Getenv(child) == "" {
		command := exec.Command(os.Args[0], "-test.run=^TestNoCompiler$")
		command.Env = append(os.Environ(), child+"=1", visibleDevices+"=0", "ROCR_VISIBLE_DEVICES=0", "ANYWARP_SDK="+hiptest.Install(t, hiptest.DTK))
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	const noCompiler = "the hiprtc of this DTK (25.04.4, found through ANYWARP_SDK) was not found"
	_, err := Devices()
	wantError(t, err, "a Hygon GPU (Stand-in 0) is present but unusable", noCompiler)

	kernels, build := map[string]*ir.Kernel{}, fstest.MapFS{}
	index := prebuilt.Index{Version: prebuilt.Version, Target: "gfx936"}
	for name, processor := range map[string]string{"sound": "gfx936", "refused": "gfx906", "missing": ""} {
		kernels[name] = &ir.Kernel{Func: ir.Func{Name: name, Body: &ir.Region{}}, Block: [3]int{64, 1, 1}, WarpSize: 64}
		source, err := cfamily.HIP(kernels[name])
		must(t, err)
		if code := hollowCode(processor, source.Entry); processor != "" {
			build["gfx936/"+name] = &fstest.MapFile{Data: code}
			index.Kernels = append(index.Kernels, prebuilt.Entry{Symbol: source.Entry, Source: prebuilt.Sum([]byte(source.Text)), File: name, Sum: prebuilt.Sum(code)})
		}
	}
	text, err := json.Marshal(index)
	must(t, err)
	build["gfx936/"+prebuilt.IndexName] = &fstest.MapFile{Data: text}
	prebuilt.Register(build)

	devices, err := Devices()
	must(t, err)
	d := devices[0]
	must(t, errors.Join(d.Open(), devices[1].Open()))
	_, err = d.Load(backend.Program{IR: kernels["sound"]})
	must(t, err)
	_, err = d.Load(backend.Program{IR: kernels["refused"]})
	wantError(t, err, "DTK 25.04.4 refuses the prebuilt", "hipErrorNoBinaryForGpu", noCompiler)
	_, err = d.Load(backend.Program{IR: kernels["missing"]})
	wantError(t, err, "is missing", noCompiler)
	_, err = devices[1].Load(backend.Program{IR: kernels["sound"]})
	wantError(t, err, "for gfx906", "has gfx936", noCompiler)
}
