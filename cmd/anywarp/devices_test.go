package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/sdk"
)

type fakeCard struct{ backend.Device }

func (fakeCard) Info() backend.Info {
	return backend.Info{
		Backend: "card", Kind: "gpu", Name: "Big Card", Arch: "v9", Driver: "12.8", WarpSize: 64, Memory: 80 << 30,
		Units: 132, UnitThreads: 2048, BlockThreads: 1024, GridBlocks: [3]int{9, 8, 7}, SharedBytes: 48 << 10,
	}
}

type fakeCatalog struct{}

func (fakeCatalog) List() ([]*engine.Device, []catalog.Missing) {
	return []*engine.Device{engine.NewDevice(fakeCard{}, "card:gpu:0")}, []catalog.Missing{
		{Backend: "gone", Reason: fmt.Errorf("gone: %w: no driver", backend.ErrAbsent)},
		{Backend: "sick", Reason: errors.New("driver mismatch")},
	}
}

func run(cmd *cobra.Command, args ...string) (string, error) {
	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetArgs(append([]string{}, args...)) // nil would stand for os.Args
	err := cmd.Execute()
	return out.String(), err
}

func TestDevicesOutput(t *testing.T) {
	const missing = `
MISSING  REASON
gone     not present: no driver
sick     present but unusable: driver mismatch
`
	for flags, want := range map[string]string{
		"": `FILTER      NAME      ARCH  WARP  MEMORY
card:gpu:0  Big Card  v9    64    80.0 GiB
` + missing,
		"--full": `card:gpu:0
  Name                     Big Card
  Architecture             v9
  Driver                   12.8
  Warp size                64
  Memory                   80.0 GiB
  Units                    132
  Threads per unit         2048
  Threads per block        1024
  Blocks per grid          9 x 8 x 7
  Shared memory per block  48.0 KiB
` + missing,
		"--json": `{"anywarp_devices":1,"devices":[{"filter":"card:gpu:0","backend":"card","kind":"gpu","name":"Big Card","arch":"v9",` +
			`"driver":"12.8","warp_size":64,"memory_bytes":85899345920,"units":132,"max_unit_threads":2048,` +
			`"max_block_threads":1024,"max_grid_blocks":[9,8,7],"max_shared_bytes":49152}],"missing":[` +
			`{"backend":"gone","reason":"not present: no driver","unusable":false},` +
			`{"backend":"sick","reason":"driver mismatch","unusable":true}]}`,
	} {
		got, err := run(newDevicesCommand(fakeCatalog{}), strings.Fields(flags)...)
		if err == nil && flags == "--json" {
			var compact []byte
			compact, err = json.Marshal(json.RawMessage(got))
			got = string(compact)
		}
		if got != want || err != nil {
			t.Errorf("devices %s: error %v, and output\n%s\nwant\n%s", flags, err, got, want)
		}
	}
}

// A libraryCard is the only device of its catalog. Loading its library would panic.
type libraryCard struct {
	fakeCard
	backend.Multiplier
	err error
}

func (libraryCard) LibraryName() string { return "CardBLAS" }

func (c libraryCard) FindLibrary() (string, error) { return "/lib/blas.so", c.err }

func (c libraryCard) List() ([]*engine.Device, []catalog.Missing) {
	return []*engine.Device{engine.NewDevice(c, "card:gpu:0")}, nil
}

func TestDevicesShowsLibraries(t *testing.T) {
	absent := fmt.Errorf("CardBLAS %w (looked in /lib)", sdk.ErrNotFound)
	for _, test := range []struct {
		err         error
		flags, want string
	}{
		{nil, "", "LIBRARY   FOR         FILE\nCardBLAS  card:gpu:0  /lib/blas.so (used only on request)\n"},
		{nil, "--json", `"path": "/lib/blas.so"`},
		{absent, "", "card:gpu:0  not installed, and not needed\n"},
		{absent, "--full", "card:gpu:0  CardBLAS was not found (looked in /lib)\n"},
		{errors.New("it has no code for v9"), "", "card:gpu:0  it has no code for v9\n"},
	} {
		got, err := run(newDevicesCommand(libraryCard{err: test.err}), strings.Fields(test.flags)...)
		if err != nil || !strings.Contains(got, test.want) {
			t.Errorf("devices %s: error %v, and output\n%s\nwhich lacks\n%s", test.flags, err, got, test.want)
		}
	}
}

func TestDevicesFindsTheHost(t *testing.T) {
	out, err := run(newCommand(), "devices", "--json")
	var found inventory
	if err := errors.Join(err, json.Unmarshal([]byte(out), &found)); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(found.Devices, func(d foundDevice) bool { return d.Filter == "host:cpu:0" && d.Memory > 0 }) {
		t.Errorf("no host in %s", out)
	}
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"devices --fill": "anywarp devices --help",
		"devices gpu":    `"gpu"`,
		"devcies":        "Did you mean",
	} {
		if _, err := run(newCommand(), strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want one that says %s", args, err, want)
		}
	}
}
