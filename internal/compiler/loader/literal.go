package loader

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"reflect"
	"runtime"
	"slices"
)

// findLiteral finds a function that has no name, by its line and its type.
func (p *Program) findLiteral(frame runtime.Frame, signature reflect.Type) (*Function, error) {
	place := fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
	file := p.findFile(frame.File)
	if file == nil {
		return nil, unregistered(place)
	}
	var found []*Function
	for _, literal := range p.literalsAt(file, frame.Line) {
		f := &Function{Name: p.literalName(literal), Literal: literal, TypeArgs: TypeArgs{}}
		matches, err := p.unify(p.Info.TypeOf(literal), signature, f.TypeArgs)
		if err != nil {
			return nil, fmt.Errorf("the function at %s: %w", place, err)
		}
		if matches {
			found = append(found, f)
		}
	}
	for _, name := range p.instantiationsAt(file, frame.Line, found) {
		outer := TypeArgs{}
		if matches, _ := p.unify(p.Info.Instances[name].Type, signature, outer); !matches || len(outer) == 0 {
			continue
		}
		f, err := p.instantiate(p.Info.Uses[name].(*types.Func), signature)
		if err != nil {
			return nil, err
		}
		found = append(found, f)
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no function literal of type %s is at %s; pass a top-level function, or a literal that calls it", signature, place)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%d functions of type %s share %s; put each on its own lines", len(found), signature, place)
}

// literalName goes by the source. The line of a literal's first instruction depends on how Go compiled it.
func (p *Program) literalName(literal *ast.FuncLit) string {
	return "func@" + p.Pos(literal.Pos()).String()
}

func unregistered(place string) error {
	return fmt.Errorf("the function at %s is in a file that is not registered; "+
		"embed it and call kernel.Register (_test.go files are never read)", place)
}

// findFile goes by directory, because a literal that Go inlined into another
// package takes that package's name.
func (p *Program) findFile(name string) *ast.File {
	for _, set := range p.sets {
		importPath, ok := set.ImportPath(path.Dir(name))
		if !ok {
			continue
		}
		if _, err := p.Import(importPath); err != nil {
			continue
		}
		for _, file := range p.packages[importPath].files {
			if p.Pos(file.Package).File == name {
				return file
			}
		}
	}
	return nil
}

// literalsAt returns the literals that may have code on a line.
func (p *Program) literalsAt(file *ast.File, line int) []*ast.FuncLit {
	var literals []*ast.FuncLit
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.FuncLit)
		if !ok {
			continue
		}
		switch first, last := p.Pos(literal.Pos()).Line, p.Pos(literal.End()).Line; {
		case first < line && line < last:
			literals = []*ast.FuncLit{literal} // those around it have no code here
		case first == line, last == line:
			literals = append(literals, literal)
		}
	}
	return literals
}

// instantiationsAt returns the names of the generic functions that a line uses
// as values, outside the given literals. Go wraps such a value in a literal of
// its own if the type arguments depend on those of the code around it.
func (p *Program) instantiationsAt(file *ast.File, line int, outside []*Function) (names []*ast.Ident) {
	called := map[ast.Expr]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return !slices.ContainsFunc(outside, func(f *Function) bool { return f.Literal == n })
		case *ast.CallExpr:
			called[uninstantiated(n.Fun)] = true
		case *ast.Ident:
			_, isFunc := p.Info.Uses[n].(*types.Func)
			if isFunc && p.Info.Instances[n].Type != nil && !called[n] && p.Pos(n.Pos()).Line == line {
				names = append(names, n)
			}
		}
		return true
	})
	return names
}

// uninstantiated returns a function's name, less any qualifier and type arguments.
func uninstantiated(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return uninstantiated(e.X)
	case *ast.IndexListExpr:
		return uninstantiated(e.X)
	case *ast.SelectorExpr:
		return e.Sel
	default:
		return e
	}
}
