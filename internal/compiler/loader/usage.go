package loader

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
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
	// Writes holds an assignment to, or through, each variable that has one.
	Writes map[*types.Var]token.Pos

	aliases map[*types.Var][]Alias
}

// An Alias is a use of a variable that yields a pointer or a slice into its memory.
type Alias struct {
	Pos    token.Pos
	Within ast.Decl

	borrower *types.Var // the slice parameter that it is passed to, if that is all
}

// Exposures returns the aliases of a variable through which something might write.
func (u *usage) Exposures(v *types.Var) []Alias { return u.exposures(v, map[*types.Var]bool{}) }

func (u *usage) exposures(v *types.Var, visiting map[*types.Var]bool) []Alias {
	if visiting[v] {
		return nil
	}
	visiting[v] = true
	defer delete(visiting, v)
	return slices.DeleteFunc(slices.Clone(u.aliases[v]), func(a Alias) bool {
		_, written := u.Writes[a.borrower]
		return u.isVisible(a.borrower) && !written && len(u.exposures(a.borrower, visiting)) == 0
	})
}

// isVisible reports whether a parameter belongs to a function that has a Go body.
func (u *usage) isVisible(param *types.Var) bool {
	for _, decl := range u.Decls {
		if param != nil && decl.Pos() <= param.Pos() && param.Pos() < decl.End() {
			return decl.Body != nil
		}
	}
	return false
}

func newUsage() usage {
	return usage{
		Decls:        map[*types.Func]*ast.FuncDecl{},
		Initializers: map[*types.Var]ast.Expr{},
		NeedsMemory:  map[*types.Var]bool{},
		Writes:       map[*types.Var]token.Pos{},
		aliases:      map[*types.Var][]Alias{},
	}
}

// IsGlobal reports whether a variable is declared at package level.
func IsGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

type surveyor struct {
	*usage
	info    *types.Info
	decl    ast.Decl
	indexed map[ast.Expr]bool       // slices that are only looked into
	lent    map[ast.Expr]*types.Var // arguments, and their parameters
}

func (u *usage) survey(file *ast.File, info *types.Info) {
	for _, decl := range file.Decls {
		s := surveyor{u, info, decl, map[ast.Expr]bool{}, map[ast.Expr]*types.Var{}}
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
		s.call(n)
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
		if v, ok := s.info.Uses[n].(*types.Var); ok && s.isReference(n) {
			s.expose(v, n)
		}
	}
	return true
}

func (s surveyor) call(call *ast.CallExpr) {
	switch name, _ := uninstantiated(call.Fun).(*ast.Ident); callee := s.info.Uses[name].(type) {
	case *types.Builtin:
		if slices.Contains([]string{"len", "cap", "copy"}, callee.Name()) && len(call.Args) > 0 {
			s.lookInto(call.Args[len(call.Args)-1])
		}
	case *types.Func:
		// A method's arguments may be shifted by its receiver, or go to an unknown implementation.
		signature := callee.Signature()
		if signature.Recv() != nil || signature.Variadic() || signature.Params().Len() != len(call.Args) {
			return
		}
		for i, arg := range call.Args {
			if _, ok := signature.Params().At(i).Type().Underlying().(*types.Slice); ok {
				s.lent[unsliced(arg)] = signature.Params().At(i)
			}
		}
	}
}

func (s surveyor) lookInto(e ast.Expr) { s.indexed[unsliced(e)] = true }

// unsliced returns what an expression is a slice of, less any qualifier.
func unsliced(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return unsliced(e.X)
	case *ast.SelectorExpr:
		return e.Sel
	default:
		return e
	}
}

func (s surveyor) write(targets ...ast.Expr) {
	for _, target := range targets {
		if v := s.change(target); v != nil {
			s.Writes[v] = target.Pos()
		}
	}
}

func (s surveyor) alias(e ast.Expr) {
	if v := s.change(e); v != nil {
		s.expose(v, unsliced(e))
	}
}

// change notes that an expression's memory may change, and returns its root.
func (s surveyor) change(e ast.Expr) *types.Var {
	v, own := s.root(e)
	if own {
		s.NeedsMemory[v] = true
	}
	return v
}

func (s surveyor) expose(v *types.Var, use ast.Expr) {
	if !s.indexed[use] && (IsGlobal(v) || v.Kind() == types.ParamVar) {
		s.aliases[v] = append(s.aliases[v], Alias{use.Pos(), s.decl, s.lent[use]})
	}
}

// root returns the variable at the bottom of a chain of fields, indexes and
// slices, and whether the chain stays within that variable's own memory.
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
	case *ast.SliceExpr:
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
