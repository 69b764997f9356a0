package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// load returns the module's packages that give users anything, and an importer for those of other modules.
func load(dir string) ([]*types.Package, types.Importer, error) {
	paths, err := goList(dir, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return nil, nil, err
	}
	paths = slices.DeleteFunc(paths, isInternal)
	compiled, err := goList(dir, append([]string{"-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)
	if err != nil {
		return nil, nil, err
	}
	exports := map[string]string{}
	for _, line := range compiled {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	others := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		if exports[path] == "" {
			return nil, fmt.Errorf("no public package depends on %s now", path)
		}
		return os.Open(exports[path])
	})
	var packages []*types.Package
	for _, path := range paths {
		p, err := others.Import(path)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(p.Scope().Names(), token.IsExported) {
			packages = append(packages, p)
		}
	}
	return packages, others, nil
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

func goList(dir string, args ...string) (lines []string, err error) {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = dir, os.Stderr
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), nil
}

// A checker makes packages of a record. It has none of the module's other code, so it
// refuses an API that mentions an unexported or internal type.
type checker struct {
	record  record
	others  types.Importer
	checked map[string]*types.Package
}

func newChecker(r record, others types.Importer) checker {
	return checker{r, others, map[string]*types.Package{}}
}

func (c checker) Import(path string) (*types.Package, error) {
	within, ours := strings.CutPrefix(path, module)
	switch {
	case !ours:
		return c.others.Import(path)
	case c.checked[path] != nil:
		return c.checked[path], nil
	case c.record[within] == "":
		return nil, fmt.Errorf("%s is not a public package", path)
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, within+".txt", c.record[within], parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok {
			f.Body = new(ast.BlockStmt) // a generic function must have one
		}
	}
	config := types.Config{Importer: c, IgnoreFuncBodies: true}
	p, err := config.Check(path, fset, []*ast.File{file}, nil)
	if err == nil {
		c.checked[path] = p
	}
	return p, err
}
