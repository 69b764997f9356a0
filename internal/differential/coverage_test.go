//go:build thorough

package differential

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// unjudged is what NumPy has no opinion on.
var unjudged = map[string]string{
	"Assign ToNew To":   "when results are computed; all but TestHost use Assign and ToNew",
	"Err Free On Queue": "errors, lifetimes and queues",
	"Borrow Lend":       "memory shared with other libraries",
	"Upload Download":   "pinned memory",
	"Scalar":            "an operand with no queue; the methods that end in Scalar use it",
	"Format String":     "package array's own tests hold NumPy's text",
}

func TestEveryFunctionHasARow(t *testing.T) {
	files, _ := filepath.Glob("../../array/*.go")
	if len(files) == 0 {
		t.Skip("the source of package array is not here")
	}
	exported := map[string]bool{}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Name.IsExported() {
				exported[f.Name.Name] = true
			}
		}
	}
	listed := map[string]bool{}
	for _, f := range functions() {
		listed[f.name()] = listed[f.name()] || f.numpy != refused
	}
	for names := range unjudged {
		for name := range strings.FieldsSeq(names) {
			listed[name] = true
		}
	}
	for name := range exported {
		if !listed[name] {
			t.Errorf("array.%s is in no table", name)
		}
	}
	for name := range listed {
		if !exported[name] {
			t.Errorf("%s is listed, but package array has no such function", name)
		}
	}
}
