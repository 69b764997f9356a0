package loader

import (
	"go/ast"
	"go/token"
	"go/types"
)

// usage is what one pass over the source learns about its declarations.
type usage struct {
	// Decls holds the declaration of each function and method.
	Decls map[*types.Func]*ast.FuncDecl
	// Initializers holds the value of each package variable that has its own.
	Initializers map[*types.Var]ast.Expr
	// NeedsMemory holds the variables that change after their declaration, have
	// their address taken, or are arrays with a computed index.
	NeedsMemory map[*types.Var]bool
	// Writes holds an assignment to each package variable that has one.
	Writes map[*types.Var]token.Pos
	// Aliases holds each place where a package variable yields a pointer or a
	// slice, through which something might write.
	Aliases map[*types.Var][]Alias
}

// An Alias is a use of a package variable that gives access to its memory.
type Alias struct {
	Pos    token.Pos
	Within ast.Decl
}

func newUsage() usage {
	return usage{
		Decls:        map[*types.Func]*ast.FuncDecl{},
		Initializers: map[*types.Var]ast.Expr{},
		NeedsMemory:  map[*types.Var]bool{},
		Writes:       map[*types.Var]token.Pos{},
		Aliases:      map[*types.Var][]Alias{},
	}
}

// IsGlobal reports whether a variable is declared at package level.
func IsGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

type surveyor struct {
	*usage
	info    *types.Info
	decl    ast.Decl
	indexed map[ast.Expr]bool // slices that are only looked into
}

func (u *usage) survey(file *ast.File, info *types.Info) {
	for _, decl := range file.Decls {
		s := surveyor{u, info, decl, map[ast.Expr]bool{}}
		ast.Inspect(decl, s.visit)
	}
}

func (s surveyor) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if f, ok := s.info.Defs[n.Name].(*types.Func); ok {
			s.Decls[f] = n
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			if v, ok := s.info.Defs[name].(*types.Var); ok && IsGlobal(v) && len(n.Values) == len(n.Names) {
				s.Initializers[v] = n.Values[i]
			}
		}
	case *ast.AssignStmt:
		s.write(n.Lhs...)
	case *ast.IncDecStmt:
		s.write(n.X)
	case *ast.RangeStmt:
		s.write(n.Key, n.Value)
		s.lookInto(n.X)
	case *ast.IndexExpr:
		s.lookInto(n.X)
		if v, own := s.root(n.X); own && s.info.Types[n.Index].Value == nil && !s.isReference(n.X) {
			s.NeedsMemory[v] = true
		}
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && (name.Name == "len" || name.Name == "cap") && len(n.Args) == 1 {
			s.lookInto(n.Args[0])
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			s.alias(n.X)
		}
	case *ast.SliceExpr:
		if !s.isReference(n.X) {
			s.alias(n.X)
		}
	case *ast.SelectorExpr:
		if selection := s.info.Selections[n]; selection != nil && hasPointerReceiver(selection.Obj()) && !s.isReference(n.X) {
			s.alias(n.X)
		}
	case *ast.Ident:
		if v, ok := s.info.Uses[n].(*types.Var); ok && IsGlobal(v) && s.isReference(n) && !s.indexed[n] {
			s.alias(n)
		}
	}
	return true
}

func (s surveyor) lookInto(e ast.Expr) {
	if qualified, ok := e.(*ast.SelectorExpr); ok {
		e = qualified.Sel
	}
	s.indexed[e] = true
}

func (s surveyor) write(targets ...ast.Expr) {
	for _, target := range targets {
		switch v, own := s.root(target); {
		case v != nil && IsGlobal(v):
			s.Writes[v] = target.Pos()
		case own:
			s.NeedsMemory[v] = true
		}
	}
}

func (s surveyor) alias(e ast.Expr) {
	switch v, own := s.root(e); {
	case v != nil && IsGlobal(v):
		s.Aliases[v] = append(s.Aliases[v], Alias{e.Pos(), s.decl})
	case own:
		s.NeedsMemory[v] = true
	}
}

// root returns the variable at the bottom of a chain of fields and indexes, and
// whether the chain stays within that variable's own memory.
func (s surveyor) root(e ast.Expr) (v *types.Var, own bool) {
	var outer ast.Expr
	switch e := e.(type) {
	case *ast.Ident:
		v, own = s.info.Uses[e].(*types.Var)
		return v, own
	case *ast.ParenExpr:
		return s.root(e.X)
	case *ast.IndexExpr:
		outer = e.X
	case *ast.SelectorExpr:
		if s.info.Selections[e] == nil {
			return s.root(e.Sel)
		}
		outer = e.X
	default:
		return nil, false
	}
	v, own = s.root(outer)
	return v, own && !s.isReference(outer)
}

func (s surveyor) isReference(e ast.Expr) bool {
	if t := s.info.TypeOf(e); t != nil {
		switch t.Underlying().(type) {
		case *types.Slice, *types.Pointer:
			return true
		}
	}
	return false
}

func hasPointerReceiver(obj types.Object) bool {
	method, ok := obj.(*types.Func)
	if !ok || method.Signature().Recv() == nil {
		return false
	}
	_, ok = types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	return ok
}
