package math64_test

import (
	"go/ast"
	"go/build"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	instructions = strings.Fields(`Abs Ceil FMA Float32bits Float32frombits Float64bits Float64frombits
		Floor RoundToEven Sqrt Trunc`)
	unsupported = strings.Fields("J0 J1 Jn Y0 Y1 Yn")
)

// The compiler reads its own declarations of math, and calls this package for
// them. Both must agree with the math that the kernel was built against.
func TestDeclarationsMatchGo(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	build.Default.GOROOT = strings.TrimSpace(string(root)) // which -trimpath leaves empty
	fset := token.NewFileSet()
	imports := importer.ForCompiler(fset, "source", nil)
	standard, err := imports.Import("math")
	if err != nil {
		t.Fatal(err)
	}
	declared := typeCheck(t, fset, imports, "../../compiler/std/math")
	implemented := typeCheck(t, fset, imports, ".")

	for _, name := range standard.Scope().Names() {
		want := standard.Scope().Lookup(name)
		if !want.Exported() || slices.Contains(unsupported, name) {
			continue
		}
		if got := declared.Lookup(name); !agree(got, want) {
			t.Errorf("declared %v, want %v", got, want)
		}
		_, isFunc := want.(*types.Func)
		if got := implemented.Lookup(name); isFunc && !slices.Contains(instructions, name) && !agree(got, want) {
			t.Errorf("implemented %v, want %v", got, want)
		}
	}
}

func agree(got, want types.Object) bool {
	if got == nil || !types.Identical(got.Type(), want.Type()) {
		return false
	}
	c, isConst := want.(*types.Const)
	if !isConst {
		return true
	}
	ratio := constant.BinaryOp(constant.ToFloat(got.(*types.Const).Val()), token.QUO, constant.ToFloat(c.Val()))
	off, _ := constant.Float64Val(constant.BinaryOp(ratio, token.SUB, constant.MakeInt64(1)))
	return -1e-60 < off && off < 1e-60
}

// typeCheck returns the declarations of the device code in dir.
func typeCheck(t *testing.T, fset *token.FileSet, imports types.Importer, dir string) *types.Scope {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || filepath.Base(name) == "source.go" {
			continue
		}
		file, err := parser.ParseFile(fset, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: imports}
	pkg, err := config.Check(dir, fset, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Scope()
}
