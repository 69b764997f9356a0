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
	// Position is that of a top-level function's name, or of a literal's "func".
	// It ignores //line directives.
	Position token.Position
	TypeArgs map[string]types.Type // by the names of their parameters
}

func (p *Program) findDeclaration(d *Declaration) (*Function, error) {
	file := p.findFile(filepath.ToSlash(d.Position.Filename))
	if file == nil {
		return nil, unregistered(fmt.Sprintf("%s:%d", filepath.Base(d.Position.Filename), d.Position.Line))
	}
	pos := p.fset.File(file.Package).Pos(d.Position.Offset)
	f := &Function{TypeArgs: TypeArgs{}}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncLit:
			if n.Pos() == pos {
				f.Name, f.Literal = p.literalName(n), n
			}
		case *ast.FuncDecl:
			if pos < n.Pos() || n.End() <= pos {
				continue
			}
			object, _ := p.Info.Defs[n.Name].(*types.Func)
			if object == nil {
				continue
			}
			if n.Name.Pos() == pos {
				f.Name, f.Object = object.Name(), object
			}
			if err := p.bind(f.TypeArgs, object.Signature(), d.TypeArgs); err != nil {
				return nil, err
			}
		}
	}
	if f.Name == "" {
		return nil, fmt.Errorf("no function is declared at %s", d.Position)
	}
	return f, nil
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
