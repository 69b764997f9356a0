package source

import (
	"path"
	"runtime"
	"testing"
	"testing/fstest"
)

func TestSplitSymbol(t *testing.T) {
	for _, c := range []struct{ symbol, importPath, name string }{
		{"main.F", "main", "F"},
		{"a.com/b.F.func1", "a.com/b", "F.func1"},
		{"a.com/b.init.0", "a.com/b", "init.0"},
		{"a.com/b.F[...].func2", "a.com/b", "F.func2"},
		{"a.com/b.(*T[...]).M-fm", "a.com/b", "(*T).M-fm"},
		{"gopkg.in/b%2ev3.F", "gopkg.in/b.v3", "F"},
	} {
		if importPath, name := SplitSymbol(c.symbol); importPath != c.importPath || name != c.name {
			t.Errorf("%s splits into %q and %q, want %q and %q", c.symbol, importPath, name, c.importPath, c.name)
		}
	}
}

func TestRegistersForTheCallingPackage(t *testing.T) {
	RegisterTrusted(fstest.MapFS{})
	func() { RegisterForCaller(fstest.MapFS{}) }()
	_, file, _, _ := runtime.Caller(0)
	all := Sets()
	for i, s := range all[len(all)-2:] {
		if s.Path != "github.com/anywarp/anywarp/internal/source" || s.Dir != path.Dir(file) || s.Trusted != (i == 0) {
			t.Errorf("registration %d is %+v", i, s)
		}
	}
}

func TestSetCoversPackagesBelowIt(t *testing.T) {
	s := Set{Path: "a.com/b", Dir: "/src/b"}
	for _, c := range []struct {
		importPath, dir, subdir string
		covered                 bool
	}{
		{"a.com/b", "/src/b", ".", true},
		{"a.com/b/c/d", "/src/b/c/d", "c/d", true},
		{"a.com/bc", "/src/bc", "", false},
		{"a.com", "/src", "", false},
	} {
		if subdir, ok := s.Subdir(c.importPath); ok != c.covered || ok && subdir != c.subdir {
			t.Errorf("Subdir(%q) = %q, %t", c.importPath, subdir, ok)
		}
		if importPath, ok := s.ImportPath(c.dir); ok != c.covered || ok && importPath != c.importPath {
			t.Errorf("ImportPath(%q) = %q, %t", c.dir, importPath, ok)
		}
	}
}
