package prebuilt

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/target"
)

// Users keep builds, so every later release must read this one. Never change it.
//
//go:embed testdata/version1
var version1 embed.FS

func register(t *testing.T, all ...fs.FS) {
	registrations = nil
	t.Cleanup(func() { registrations = nil })
	for _, files := range all {
		Register(files)
	}
}

// lookUp returns the code that was found, or the error.
func lookUp(t *testing.T, symbol, text, device string) string {
	t.Helper()
	id, err := target.Parse(device)
	if err != nil {
		t.Fatal(err)
	}
	code, err := Find(symbol, text, id)
	if err != nil {
		return err.Error()
	}
	return string(code)
}

func expect(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(got, word) {
			t.Errorf("%q does not mention %q", got, word)
		}
	}
}

// edited returns the build's own folder, with each file passed through a function.
func edited(t *testing.T, edit func(name, text string) string) fstest.MapFS {
	files := fstest.MapFS{}
	names, _ := fs.Glob(version1, "testdata/version1/*/*")
	for _, name := range names {
		text, err := version1.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		name = strings.TrimPrefix(name, "testdata/version1/")
		files[name] = &fstest.MapFile{Data: []byte(edit(name, string(text)))}
	}
	return files
}

func TestFindsTheBestCode(t *testing.T) {
	fromWindows := edited(t, func(name, text string) string {
		if path.Base(name) == IndexName {
			return "\ufeff" + strings.ReplaceAll(strings.Replace(text, "{", `{"added later": [],`, 1), "\n", "\r\n")
		}
		return text
	})
	others := fstest.MapFS{"web/index.json": {Data: []byte(`[1]`)}}
	for _, files := range []fs.FS{version1, fromWindows} {
		register(t, others, files)
		for device, want := range map[string]string{
			"gfx90a:sramecc+:xnack-": "code for gfx90a:xnack-",
			"gfx90a:sramecc+:xnack+": "code for gfx90a",
			"gfx1100":                "code for gfx1100",
		} {
			if got := lookUp(t, "go_Saxpy", "the source", device); got != want {
				t.Errorf("%s: got %q, want %q", device, got, want)
			}
		}
	}
}

func TestExplainsAMiss(t *testing.T) {
	if _, err := Find("go_Saxpy", "the source", target.ID{Processor: "gfx1100"}); !errors.Is(err, ErrNone) {
		t.Errorf("with nothing registered: %v", err)
	}
	register(t, version1)
	const present = "has gfx1100, gfx90a, gfx90a:xnack-)"
	expect(t, lookUp(t, "go_Saxpy", "the source", "gfx942:xnack-"), "for gfx942:xnack- is missing", present, "--arch gfx942")
	expect(t, lookUp(t, "go_Saxpy", "a new source", "gfx1100"), "for gfx1100 is stale", present)
	expect(t, lookUp(t, "go_Sum", "a sum", "gfx1100"), "go_Sum for gfx1100 is missing", present, "ANYWARP_RECORD")
	register(t, fstest.MapFS{}, nil)
	expect(t, lookUp(t, "go_Saxpy", "the source", "gfx1100"), "no targets", "nil")
}

func TestPassesOverDamage(t *testing.T) {
	for want, c := range map[string]struct{ extension, old, new string }{
		"does not match its checksum": {".hsaco", "code", "c0de"},
		"does not exist":              {".json", `"file": "`, `"file": "lost`},
		"index.json: it is damaged":   {".json", "]", ""},
		"no format version":           {".json", ": 1,", ": null,"},
		"cannot unmarshal string":     {".json", ": 1,", `: "1",`},
		"it has format 2":             {".json", ": 1,", ": 2,"},
	} {
		register(t, edited(t, func(name, text string) string {
			if path.Dir(name) == "gfx90a" || path.Ext(name) != c.extension {
				return text
			}
			return strings.Replace(text, c.old, c.new, 1)
		}))
		expect(t, lookUp(t, "go_Saxpy", "the source", "gfx1100"), want, "for gfx1100")
		if got := lookUp(t, "go_Saxpy", "the source", "gfx90a:xnack-"); got != "code for gfx90a" {
			t.Errorf("%s: the sound entry was not used: %s", want, got)
		}
	}
}
