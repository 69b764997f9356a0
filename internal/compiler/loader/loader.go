// Package loader parses and type-checks registered source, and finds
// functions in it.
//
// A registered file may hold any Go, and import anything. Errors are kept by
// position, and matter only if a kernel reaches them.
package loader

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/std"
	"github.com/anywarp/anywarp/internal/source"
)

// DeviceTag is the build tag that only the kernel compiler sets.
const DeviceTag = "anywarp_device"

// A Program is the packages loaded so far. It is not safe for concurrent use.
type Program struct {
	Info  *types.Info
	Sizes types.Sizes

	sets     []source.Set
	fset     *token.FileSet
	packages map[string]*pkg
	files    map[*token.File]*pkg
	problems []types.Error
	usage
}

type pkg struct {
	types   *types.Package
	files   []*ast.File
	trusted bool
	err     error // why there is no package
}

// New returns a program that loads from the given registrations.
func New(sets []source.Set) *Program {
	return &Program{
		Info: &types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Instances:  map[*ast.Ident]types.Instance{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
		Sizes:    types.SizesFor("gc", "amd64"),
		sets:     sets,
		fset:     token.NewFileSet(),
		packages: map[string]*pkg{},
		files:    map[*token.File]*pkg{},
		usage:    newUsage(),
	}
}

// Import loads a package. It makes Program a types.Importer.
func (p *Program) Import(importPath string) (*types.Package, error) {
	loaded, ok := p.packages[importPath]
	if !ok {
		loaded = &pkg{err: fmt.Errorf("package %s imports itself", importPath)}
		p.packages[importPath] = loaded
		loaded.err = p.load(loaded, importPath)
	}
	return loaded.types, loaded.err
}

func (p *Program) load(loaded *pkg, importPath string) error {
	sets := p.sets
	if isStandard(importPath) {
		files, _ := fs.Sub(std.Files, importPath) // isStandard has accepted the path
		sets = []source.Set{{Path: importPath, Dir: importPath, Files: files, Trusted: true}}
	}
	for _, set := range sets {
		if dir, ok := set.Subdir(importPath); ok {
			if err := p.parse(loaded, set, dir); err != nil {
				return err
			}
		}
	}
	if len(loaded.files) == 0 {
		return fmt.Errorf("package %s has registered no source: embed its files and call kernel.Register from its init; "+
			"of the standard library, kernels may use only math, math/bits, cmp and iter", importPath)
	}
	config := types.Config{Importer: p, Sizes: p.Sizes, Error: func(err error) {
		// Soft errors, such as unused variables, follow from imports that are missing here.
		if problem, ok := errors.AsType[types.Error](err); ok && !problem.Soft {
			p.problems = append(p.problems, problem)
		}
	}}
	loaded.types, _ = config.Check(importPath, p.fset, loaded.files, p.Info) // Error has seen them all
	for _, file := range loaded.files {
		p.survey(file, p.Info)
	}
	return nil
}

// isStandard reports whether we carry a package of the standard library.
func isStandard(importPath string) bool {
	_, err := fs.Stat(std.Files, importPath)
	return err == nil
}

func (p *Program) parse(loaded *pkg, set source.Set, dir string) error {
	names, err := fs.Glob(set.Files, path.Join(dir, "*.go"))
	if err != nil {
		return err
	}
	for _, name := range names {
		fullName := path.Join(set.Dir, name)
		isSameFile := func(f *ast.File) bool { return p.Pos(f.Package).File == fullName }
		if strings.HasSuffix(name, "_test.go") || slices.ContainsFunc(loaded.files, isSameFile) {
			continue
		}
		text, err := fs.ReadFile(set.Files, name)
		if err != nil {
			return err
		}
		if !set.Chosen && !isBuilt(path.Base(name), text) {
			continue
		}
		file, err := parser.ParseFile(p.fset, fullName, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		loaded.files, loaded.trusted = append(loaded.files, file), set.Trusted
		p.files[p.fset.File(file.Package)] = loaded
	}
	return nil
}

// isBuilt applies a file's name and build constraint as the build of this
// binary did, so that devices and the host run the same code.
func isBuilt(name string, text []byte) bool {
	context := buildContext()
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	match, err := context.MatchFile(".", name)
	return match || err != nil // the parser words the error better
}

// Pos returns the file and line of a position.
func (p *Program) Pos(pos token.Pos) ir.Pos {
	position := p.fset.Position(pos)
	return ir.Pos{File: position.Filename, Line: position.Line}
}

// Trusted reports whether a position lies in code that needs no checks.
func (p *Program) Trusted(pos token.Pos) bool { return p.files[p.fset.File(pos)].trusted }

// Problem returns the first type error within a node, or nil.
func (p *Program) Problem(node ast.Node) *types.Error {
	for i, problem := range p.problems {
		if node.Pos() <= problem.Pos && problem.Pos < node.End() {
			return &p.problems[i]
		}
	}
	return nil
}

// Missing returns why an imported package could not be loaded, or nil.
func (p *Program) Missing(imported *types.Package) error {
	if loaded := p.packages[imported.Path()]; loaded != nil {
		return loaded.err
	}
	return nil
}
