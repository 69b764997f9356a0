package loader_test

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/source"
)

const importPath = "example.com/p"

func register(files map[string]string) source.Set {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return source.Set{Path: importPath, Dir: "/src/p", Files: fsys}
}

func TestChoosesFilesAsTheBuildDid(t *testing.T) {
	const body = "package p\n\nfunc F() {}\n"
	for _, c := range []struct {
		name, text string
		found      bool
	}{
		{"f.go", body, true},
		{"f_" + runtime.GOOS + ".go", body, true},
		{"f.go", "//go:build anywarp_device && go1.21\n\n" + body, true},
		{"f.go", "\ufeff//go:build " + runtime.GOARCH + "\r\n\r\n" + body, true},
		{"f_test.go", body, false},
		{"_f.go", body, false},
		{"f_plan9.go", body, false},
		{"f.go.txt", body, false},
		{"below/f.go", body, false},
		{"f.go", "//go:build ignore\n\n" + body, false},
		{"f.go", "//go:build !anywarp_device\n\n" + body, false},
		{"f.go", "\ufeff//go:build ignore\r\n\r\n" + body, false},
	} {
		p := loader.New([]source.Set{register(map[string]string{"doc.go": "package p", c.name: c.text})})
		if _, err := p.Find(loader.Ref{Path: importPath, Name: "F"}); (err == nil) != c.found {
			t.Errorf("%s holding %q: got %v, want found = %t", c.name, c.text, err, c.found)
		}
	}
}

func TestCountsLinesInWindowsFiles(t *testing.T) {
	p := loader.New([]source.Set{register(map[string]string{"f.go": "\ufeffpackage p\r\n\r\nfunc F() {\r\n}\r\n"})})
	f, err := p.Find(loader.Ref{Path: importPath, Name: "F"})
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Pos(f.Object.Pos()).String(); got != "f.go:3" {
		t.Errorf("F is at %s, want f.go:3", got)
	}
}

func TestRegistrationsOfOnePackageAddUp(t *testing.T) {
	const f = "package p\n\nfunc F() { g() }\n"
	p := loader.New([]source.Set{
		register(map[string]string{"f.go": f}),
		register(map[string]string{"f.go": f, "g.go": "package p\n\nfunc g() {}\n"}),
	})
	found, err := p.Find(loader.Ref{Path: importPath, Name: "F"})
	if err != nil {
		t.Fatal(err)
	}
	if problem := p.Problem(p.Decls[found.Object]); problem != nil {
		t.Error(problem)
	}
}

func TestExplainsMissingPackages(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has registered no source": {"f_test.go": "package p\n\nfunc F() {}\n"},
		"f.go:3":                   {"f.go": "package p\n\nfunc F( {}\n"},
	} {
		_, err := loader.New([]source.Set{register(files)}).Find(loader.Ref{Path: importPath, Name: "F"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that mentions %q", err, want)
		}
	}
}
