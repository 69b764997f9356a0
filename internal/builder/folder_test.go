//go:build thorough

package builder

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/prebuilt"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/toolchain"
)

func build(t *testing.T, list, dir string, kernels ...portable.Kernel) ([]*Product, error) {
	t.Helper()
	targets, err := target.ParseList(list)
	check.OK(t, err)
	b, err := New(targets)
	check.OK(t, err)
	return b.Build(dir, kernels, func(*Product, int, int) {})
}

func ptxKernel(name, body string) portable.Kernel {
	source := portable.Source{Symbol: name, Text: emptyModule + ".visible .entry " + name + "() {" + body + "}\n"}
	return portable.Kernel{Name: name, Sources: map[string]portable.Source{"ptx80": source}}
}

var first, second, third = ptxKernel("first", "ret;"), ptxKernel("second", "ret;"), ptxKernel("third", "ret;")

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

func TestRebuildingReplacesOnlyItsOwn(t *testing.T) {
	dir := t.TempDir()
	old, err := build(t, "sm_80,sm_90", dir, first, second, first)
	check.OK(t, err)
	for _, name := range []string{"index.json", "sm_90/mine-0123456789ab.ptx", "sm_90/listed.ptx", "sm_90/" + old[1].File} {
		check.OK(t, os.WriteFile(filepath.Join(dir, name), []byte("not ours, or damaged"), 0o600))
	}
	index := contents(t, dir)["sm_90/index.json"]
	index = strings.Replace(index, `"kernels": [`, `"kernels": [{"file": "listed.ptx"},`, 1)
	check.OK(t, os.WriteFile(filepath.Join(dir, "sm_90/index.json"), []byte(index), 0o600))
	want := contents(t, dir)

	products, err := build(t, "sm_90", dir, third, second)
	check.OK(t, err)
	got := contents(t, dir)
	delete(want, "sm_90/"+old[0].File)
	want["sm_90/"+products[0].File], want["sm_90/"+products[1].File] = second.Sources["ptx80"].Text, third.Sources["ptx80"].Text
	want["sm_90/index.json"] = got["sm_90/index.json"]
	if !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	parsed, _, err := prebuilt.ParseIndex([]byte(got["sm_90/index.json"]))
	check.OK(t, err)
	if !slices.Equal(parsed.Kernels, []prebuilt.Entry{products[0].Entry, products[1].Entry}) {
		t.Errorf("the index lists %v", parsed.Kernels)
	}
}

func TestFailureLosesNothing(t *testing.T) {
	index := func(text string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			check.OK(t, os.WriteFile(filepath.Join(dir, "sm_90/index.json"), []byte(text), 0o600))
		}
	}
	asItIs := func(*testing.T, string) {}
	for want, c := range map[string]struct {
		prepare func(t *testing.T, dir string)
		kernel  portable.Kernel
	}{
		"not the index":     {index(`{"name": "someone's"}`), second},
		"has format 2":      {index(`{"anywarp_build": 2, "kernels": {}}`), second},
		"damaged":           {index(`{"anywarp_build": 1, "kern`), second},
		"a kernel's file":   {index(`{"anywarp_build": 1, "target": "sm_90", "kernels": [{"file": "../x"}]}`), second},
		"without its ptx80": {asItIs, portable.Kernel{Name: "old"}},
		"too wide":          {asItIs, portable.Kernel{Name: "k", Sources: map[string]portable.Source{"ptx80": {Error: "too wide"}}}},
		"nonsense": {func(t *testing.T, _ string) {
			_, err := sdk.Program(sdk.PTXAssembler)
			toolchain.Missing(t, err)
		}, ptxKernel("bad", "nonsense;")},
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			_, err := build(t, "sm_80,sm_90", dir, first)
			check.OK(t, err)
			c.prepare(t, dir)
			before := contents(t, dir)
			_, err = build(t, "sm_80,sm_90", dir, third, c.kernel)
			if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), dir, ""), want) {
				t.Errorf("got the error %v", err)
			}
			if after := contents(t, dir); !maps.Equal(before, after) {
				t.Errorf("the folder went from %q to %q", before, after)
			}
		})
	}
}

func TestStoppingHalfWayLeavesTheOldBuild(t *testing.T) {
	planned, err := build(t, "sm_90", t.TempDir(), third)
	check.OK(t, err)
	dir := t.TempDir()
	_, err = build(t, "sm_90", dir, first)
	check.OK(t, err)
	before := contents(t, dir)
	check.OK(t, os.MkdirAll(filepath.Join(dir, "sm_90", planned[0].File, "in the way"), 0o700))

	_, err = build(t, "sm_90", dir, second, third)
	check.Fails(t, err, planned[0].File)
	after := contents(t, dir)
	maps.DeleteFunc(after, func(name, _ string) bool { return strings.HasPrefix(name, "sm_90/second-") })
	if !maps.Equal(before, after) {
		t.Errorf("the folder went from %q to %q", before, after)
	}
}

// The go command holds embedded files to the rules of a module, which are those of every system.
func TestNamesCanBeEmbedded(t *testing.T) {
	folder := folderName(target.ID{Processor: "gfx90a", SRAMECC: target.On, XNACK: target.Off})
	for _, kernel := range []string{"Sum", "func@a b.go:12", "_hidden", "../up", "CON", "核", strings.Repeat("long", 99)} {
		name := fileName(kernel, prebuilt.Sum(nil), ".hsaco")
		if err := module.CheckFilePath(folder + "/" + name); err != nil || strings.ContainsAny(name[:1], "._-") || strings.Contains(name, "/") || len(name) > 80 {
			t.Errorf("%q goes in %s/%s: %v", kernel, folder, name, err)
		}
	}
}
