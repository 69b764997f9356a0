package rtc

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/tier"
)

func TestOnlyCUDAThatReadsNoFilesIsCached(t *testing.T) {
	tier.Slow(t)
	dir, project := t.TempDir(), t.TempDir()
	c, err := load(rocm(t).install, cache.New(dir, 1<<20))
	must(t, err)
	const text = "#include <cuda_runtime.h>\n#include \"name.h\"\nextern \"C\" __global__ void NAME() {}"
	for i, name := range []string{"first", "second"} {
		header := "#define NAME " + name + "\n"
		must(t, os.WriteFile(filepath.Join(project, "name.h"), []byte(header), 0o600))
		for _, s := range []backend.Source{
			{Text: text, Headers: map[string]string{"name.h": header}},
			{Text: text, Options: []string{"--include-path=" + project}},
		} {
			code, err := c.CompileCUDA(s, parse(t, "gfx906"))
			must(t, err)
			if kept, _ := os.ReadDir(dir); !bytes.Contains(code, []byte(name+".kd")) || len(kept) != i+1 {
				t.Errorf("want kernel %s and %d entries in the cache, which has %d", name, i+1, len(kept))
			}
		}
	}
}
