package hip

import (
	_ "embed"
	"errors"
	"os"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var must, wantError = drivertest.Must, drivertest.WantError

func TestMain(m *testing.M) {
	if err := os.Setenv(cache.DirVariable, "off"); err != nil {
		panic(err)
	}
	m.Run()
}

func realGPU(t testing.TB) *device {
	devices, err := Devices()
	if errors.Is(err, backend.ErrAbsent) {
		t.Skip(err)
	}
	must(t, err)
	return devices[0].(*device)
}

func TestGPU(t *testing.T) { testCompiled(t, realGPU(t)) }

func BenchmarkLaunch(b *testing.B) { compiled(realGPU(b)).Benchmark(b) }

//go:embed testdata/probe.hip
var probeText string

// compiled is a device whose probe comes from the real compiler.
func compiled(d *device) drivertest.Subject {
	probe := cfamily.Source{Entry: "probe", Text: probeText}
	code, err := compile(probe.Text, d.target)
	return drivertest.Subject{Device: d, LoadProbe: func(k *ir.Kernel) (backend.Kernel, error) {
		if probe.Block = k.Block; err != nil {
			return nil, err
		}
		return d.loadCode(k, probe, code)
	}}
}

func emptyKernel(name string, d *device) *ir.Kernel {
	return &ir.Kernel{Func: ir.Func{Name: name, Body: &ir.Region{}}, Block: [3]int{1024, 1, 1}, WarpSize: d.Info().WarpSize}
}

// testCompiled is what a real GPU and a stand-in must both pass.
func testCompiled(t *testing.T, d *device) {
	compiled(d).Run(t)

	empty := emptyKernel("pkg.Empty[int]", d)
	k, err := d.Load(backend.Program{IR: empty})
	must(t, err)
	s, err := d.NewStream()
	must(t, err)
	_, err = s.Launch(&backend.Launch{Kernel: k, Grid: [3]int{3, 1, 1}})
	must(t, err)
	_, err = s.Launch(&backend.Launch{Kernel: k, Grid: [3]int{1 << 22, 1, 1}})
	wantError(t, err, "not within the limit of [4194303 65535 65535] for blocks of [1024 1 1]")
	must(t, errors.Join(s.Wait(), s.Close()))

	_, err = d.loadSource(empty, cfamily.Source{Entry: "probe", Text: "nonsense"})
	wantError(t, err, "failed to compile for "+d.Info().Arch, "unknown type name 'nonsense'")
	_, err = d.loadSource(empty, cfamily.Source{Entry: "absent", Text: probeText})
	wantError(t, err, "hipModuleGetFunction: hipErrorNotFound")
}
