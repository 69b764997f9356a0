package frontend

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
)

// expr lowers an expression with one result, but leaves the value in memory if
// that is where it is, so that using a part does not load the whole.
func (l *lowerer) expr(e ast.Expr) value {
	l.at(e.Pos())
	if c := l.Info.Types[e].Value; c != nil {
		return l.constant(l.typeOf(e), c)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		return l.name(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.IndexExpr:
		return l.index(e)
	case *ast.StarExpr:
		return l.dereference(l.eval(e.X))
	}
	defer l.seek(nil)() // nothing else names a place
	switch e := e.(type) {
	case *ast.IndexListExpr:
		return l.expr(e.X) // the name carries the type arguments
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.CallExpr:
		return l.callExpr(e)[0]
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.FuncLit:
		return l.literal(e, l.frame)
	case *ast.TypeAssertExpr:
		l.refuse("type assertions", "use a type parameter")
	}
	l.unresolved(types.ExprString(e))
	return value{}
}

// eval lowers an expression, and loads its value.
func (l *lowerer) eval(e ast.Expr) value {
	defer l.seek(nil)()
	return l.load(l.expr(e))
}

// evalAs is eval for an expression that is assigned to a t.
func (l *lowerer) evalAs(t types.Type, e ast.Expr) value {
	l.at(e.Pos())
	l.leavesOf(t) // refuses a conversion to an interface
	if l.Info.Types[e].IsNil() {
		return l.zero(t)
	}
	v := l.eval(e)
	v.typ = t
	return v
}

// evalAll evaluates expressions, or one call, to values of the given types. A
// nil type leaves the value its own.
func (l *lowerer) evalAll(want []types.Type, exprs []ast.Expr) []value {
	if len(exprs) != len(want) {
		call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr)
		if !ok {
			l.refuse("the comma-ok form", "maps, channels and interfaces are not available")
		}
		return l.callExpr(call)
	}
	values := make([]value, len(exprs))
	for i, e := range exprs {
		if want[i] == nil {
			values[i] = l.eval(e)
		} else {
			values[i] = l.evalAs(want[i], e)
		}
	}
	return values
}

// scalar evaluates an expression that is one number, bool or pointer.
func (l *lowerer) scalar(e ast.Expr) *ir.Value { return l.eval(e).leaves[0] }

func (l *lowerer) name(name *ast.Ident) value {
	switch object := l.Info.Uses[name].(type) {
	case *types.Var:
		if loader.IsGlobal(object) {
			return l.global(object)
		}
		return l.lookUp(object)
	case *types.Func:
		typeArgs := loader.TypeArgs{}
		for i, t := range l.substituteList(l.Info.Instances[name].TypeArgs, l.typeArgs) {
			typeArgs[object.Signature().TypeParams().At(i)] = t
		}
		return l.function(object, typeArgs)
	}
	l.unresolved(name.Name)
	return value{}
}

func (l *lowerer) selector(e *ast.SelectorExpr) value {
	if qualifier, ok := e.X.(*ast.Ident); ok {
		if imported, ok := l.Info.Uses[qualifier].(*types.PkgName); ok {
			if err := l.Missing(imported.Imported()); err != nil {
				l.fail("kernels cannot use %s: %v", types.ExprString(e), err)
			}
			return l.name(e.Sel)
		}
	}
	selection := l.Info.Selections[e]
	switch {
	case selection == nil:
		l.expr(e.X) // which may know the cause
		l.unresolved(types.ExprString(e))
	case selection.Kind() == types.MethodExpr:
		return value{typ: l.typeOf(e), call: func(args []value) []value {
			return l.member(args[0], selection.Obj()).call(args[1:])
		}}
	}
	return l.member(l.expr(e.X), selection.Obj())
}

// member selects a field or a method. It looks the name up again, because only
// the concrete type knows where the method of a type parameter is.
func (l *lowerer) member(v value, member types.Object) value {
	l.sizeOf(v.typ) // refuses an interface
	object, path, _ := types.LookupFieldOrMethod(v.typ, true, member.Pkg(), member.Name())
	if object == nil {
		l.unresolved(member.Name())
	}
	method, isMethod := object.(*types.Func)
	if isMethod {
		path = path[:len(path)-1]
	}
	for _, i := range path {
		v = l.field(l.pointee(v), i)
	}
	if isMethod {
		return l.method(v, method)
	}
	return v
}

func (l *lowerer) field(v value, i int) value {
	s := v.typ.Underlying().(*types.Struct)
	t := s.Field(i).Type()
	if v.addr != nil {
		return value{typ: t, addr: l.b.Offset(v.addr, int(l.offsetsOf(s)[i]))}
	}
	first := 0
	for before := range i {
		first += len(l.leavesOf(s.Field(before).Type()))
	}
	return value{typ: t, leaves: v.leaves[first:][:len(l.leavesOf(t))]}
}

// pointee follows v if it is a pointer, as selectors and indexes do.
func (l *lowerer) pointee(v value) value {
	if is[*types.Pointer](v.typ) {
		return l.dereference(l.load(v))
	}
	return v
}

func (l *lowerer) dereference(pointer value) value {
	addr := pointer.leaves[0]
	l.check(ir.NilPointer, l.b.Op(ir.Ne, addr, ir.Const(ir.Ptr, 0)), ir.Int(0), ir.Int(0))
	return value{typ: elemOf(pointer.typ), addr: addr}
}

func (l *lowerer) addressOf(v value) value {
	return scalarValue(types.NewPointer(v.typ), l.spill(v).addr)
}

func (l *lowerer) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		return l.addressOf(l.expr(e.X))
	case token.ARROW:
		l.refuse("channels", "use shared memory and Sync, or atomics")
	case token.ADD:
		return l.eval(e.X)
	}
	op := ir.Not
	if e.Op == token.SUB {
		op = ir.Neg
	}
	x := l.eval(e.X)
	result := value{typ: x.typ}
	for _, part := range x.leaves {
		result.leaves = append(result.leaves, l.b.Op(op, part))
	}
	return result
}
