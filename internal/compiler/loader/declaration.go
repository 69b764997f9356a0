package loader

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
)

// A Declaration stands in for a func value, for tools that read a program and
// do not run it. Its types may come from another run of the type checker.
type Declaration struct {
	Path, Name string // of a top-level function
	// Literal is otherwise the place of the word "func", whatever //line directives say.
	Literal  token.Position
	TypeArgs map[string]types.Type // by the names of their parameters
}

func (p *Program) findDeclaration(d *Declaration) (*Function, error) {
	if d.Name != "" {
		f, err := p.findName(d.Path, d.Name)
		if err != nil {
			return nil, err
		}
		return f, p.bind(f.TypeArgs, f.Object.Signature(), d.TypeArgs)
	}
	file := p.findFile(filepath.ToSlash(d.Literal.Filename))
	if file == nil {
		return nil, unregistered(fmt.Sprintf("%s:%d", filepath.Base(d.Literal.Filename), d.Literal.Line))
	}
	pos := p.fset.File(file.Package).Pos(d.Literal.Offset)
	args := TypeArgs{}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if outer, ok := p.Info.Defs[n.Name].(*types.Func); ok && n.Pos() <= pos && pos < n.End() {
				if err := p.bind(args, outer.Signature(), d.TypeArgs); err != nil {
					return nil, err
				}
			}
		case *ast.FuncLit:
			if n.Pos() == pos {
				return &Function{Name: p.literalName(n), Literal: n, TypeArgs: args}, nil
			}
		}
	}
	return nil, fmt.Errorf("no function literal is at %s", d.Literal)
}

// bind gives arguments to the type parameters of a function and its receiver.
func (p *Program) bind(args TypeArgs, signature *types.Signature, foreign map[string]types.Type) (err error) {
	for _, list := range []*types.TypeParamList{signature.RecvTypeParams(), signature.TypeParams()} {
		for param := range list.TypeParams() {
			if t, given := foreign[param.Obj().Name()]; given {
				if args[param], err = p.adopt(t); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// adopt returns this program's form of a type argument. It takes what typeFor does.
func (p *Program) adopt(t types.Type) (types.Type, error) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()], nil
	case *types.Slice:
		elem, err := p.adopt(t.Elem())
		return types.NewSlice(elem), err
	case *types.Array:
		elem, err := p.adopt(t.Elem())
		return types.NewArray(elem, t.Len()), err
	case *types.Named:
		name := t.Obj()
		if name.Pkg() == nil || name.Parent() != name.Pkg().Scope() || t.TypeArgs().Len() > 0 {
			break
		}
		imported, err := p.Import(name.Pkg().Path())
		if err != nil {
			return nil, fmt.Errorf("type argument %s: %w", t, err)
		}
		if own, ok := imported.Scope().Lookup(name.Name()).(*types.TypeName); ok {
			return own.Type(), nil
		}
	}
	return nil, badTypeArg(t)
}
