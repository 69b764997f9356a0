package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
)

const (
	// maxNesting is how often a function may be inside itself. An iterator is,
	// in nested loops over it; only recursion never stops.
	maxNesting = 16
	maxCalls   = 100_000
)

// A frame is one inlined call.
type frame struct {
	node      ast.Node // the FuncDecl or FuncLit
	parent    *frame   // for a literal, where it was written
	typeArgs  loader.TypeArgs
	variables map[*types.Var]value
	trusted   bool // needs no checks outside the simulator
	hidden    bool // is a library that a user's code called
	returned  bool // has passed a return statement
	outside   int  // loops and branches around the call

	results *types.Tuple
	named   []*types.Var // the results, if they have names
	jumps
}

func (l *lowerer) callExpr(e *ast.CallExpr) []value {
	l.at(e.Pos())
	switch callee := l.Info.Types[e.Fun]; {
	case callee.IsType():
		return []value{l.conversion(l.typeOf(e.Fun), e.Args[0])}
	case callee.IsBuiltin():
		return l.builtin(e)
	}
	fn := l.expr(e.Fun)
	args := l.arguments(signatureOf(fn), e)
	l.at(e.Lparen)
	return fn.call(args)
}

func (l *lowerer) arguments(signature *types.Signature, e *ast.CallExpr) []value {
	var want []types.Type
	for param := range signature.Params().Variables() {
		want = append(want, param.Type())
	}
	if !signature.Variadic() || e.Ellipsis.IsValid() {
		return l.evalAll(want, e.Args)
	}
	fixed, rest := len(want)-1, want[len(want)-1]
	count := len(e.Args)
	if count == 1 {
		if tuple, ok := l.Info.TypeOf(e.Args[0]).(*types.Tuple); ok {
			count = tuple.Len()
		}
	}
	args := l.evalAll(append(want[:fixed], slices.Repeat([]types.Type{elemOf(rest)}, count-fixed)...), e.Args)
	return append(args[:fixed:fixed], l.sliceOf(rest, args[fixed:]))
}

// function returns the value of a top-level function. That of a method takes
// the receiver first.
func (l *lowerer) function(f *types.Func, typeArgs loader.TypeArgs) value {
	decl := l.Decls[f]
	signature := l.substitute(f.Type(), typeArgs).(*types.Signature)
	return value{typ: signature, call: func(args []value) []value {
		switch {
		case decl.Body == nil:
			return l.intrinsic(f, signature, args)
		case l.isOutlined(decl, signature) && l.node != nil:
			return l.unflatten(signature.Results(), l.b.Call(l.outline(f), flatten(args)...))
		}
		return l.inline(&frame{node: decl, typeArgs: typeArgs}, f.Signature(), decl.Body, args)
	}}
}

func (l *lowerer) libraryFunction(importPath, name string) value {
	f, err := l.Find(loader.Ref{Path: importPath, Name: name})
	if err != nil {
		l.fail("%v", err)
	}
	return l.function(f.Object, nil)
}

// method binds a method to its receiver, which it takes or follows a pointer to as needed.
func (l *lowerer) method(receiver value, method *types.Func) value {
	declared := method.Origin()
	switch {
	case !is[*types.Pointer](declared.Signature().Recv().Type()):
		receiver = l.load(l.pointee(receiver))
	case is[*types.Pointer](receiver.typ):
		receiver = l.load(receiver)
	default:
		receiver = l.addressOf(receiver)
	}
	owner := receiver.typ
	if pointer, ok := types.Unalias(owner).(*types.Pointer); ok {
		owner = pointer.Elem()
	}
	typeArgs := loader.TypeArgs{}
	for i, params := 0, declared.Signature().RecvTypeParams(); i < params.Len(); i++ {
		typeArgs[params.At(i)] = types.Unalias(owner).(*types.Named).TypeArgs().At(i)
	}
	fn := l.function(declared, typeArgs)
	return value{typ: fn.typ, call: func(args []value) []value { return fn.call(append([]value{receiver}, args...)) }}
}

func (l *lowerer) literal(literal *ast.FuncLit, parent *frame) value {
	declared := l.Info.TypeOf(literal).(*types.Signature)
	return value{typ: l.substitute(declared, parent.typeArgs), call: func(args []value) []value {
		return l.inline(&frame{node: literal, parent: parent, typeArgs: parent.typeArgs}, declared, literal.Body, args)
	}}
}

// inline lowers a function's body in a new frame, at the current point.
func (l *lowerer) inline(f *frame, declared *types.Signature, body *ast.BlockStmt, args []value) []value {
	l.checkDepth(f.node)
	f.variables, f.outside = map[*types.Var]value{}, l.branching
	f.trusted = l.Trusted(body.Pos())
	f.hidden = f.trusted && (!l.trusted || l.hidden)
	f.results = l.substitute(declared.Results(), f.typeArgs).(*types.Tuple)
	defer l.enter(f)()
	l.reached[f.node] = true
	l.requireResolved(f.node)
	l.at(f.node.Pos())

	params := slices.Collect(declared.Params().Variables())
	if declared.Recv() != nil {
		params = slices.Insert(params, 0, declared.Recv())
	}
	for i, param := range params {
		l.declare(param, args[i])
	}
	for result := range declared.Results().Variables() {
		if result.Name() != "" {
			l.declareZero(result)
			f.named = append(f.named, result)
		}
	}

	var returned []value
	leaves := l.b.Block(l.tupleLeaves(f.results), func(self *ir.Instr) {
		f.leave = func(results []value) {
			if returned == nil { // only the first can return a func: see returnStatement
				returned = results
			}
			l.b.Break(self, flatten(results)...)
		}
		l.statements(body.List)
	})
	results := l.unflatten(f.results, leaves)
	for i, v := range results {
		if returned != nil {
			results[i].call = returned[i].call
		} else if isFunc(v.typ) {
			results[i] = l.nilFunc(v.typ)
		}
	}
	return results
}

// enter makes f the current frame, until the function that it returns is called.
func (l *lowerer) enter(f *frame) (leave func()) {
	caller, pos := l.frame, l.b.Pos
	l.frame, l.callers = f, append(l.callers, caller)
	return func() {
		l.frame, l.callers = caller, l.callers[:len(l.callers)-1]
		l.b.Pos = pos
	}
}

func (l *lowerer) checkDepth(callee ast.Node) {
	nesting := 0
	for _, caller := range l.callers {
		if caller.node == callee {
			nesting++
		}
	}
	if nesting >= maxNesting {
		l.refuse("recursion", "use a loop, with a local array as the stack")
	}
	if l.calls++; l.calls > maxCalls {
		l.fail("the kernel is too large once its %d calls are inlined; use loops in place of repeated calls", maxCalls)
	}
}

// requireResolved fails on the first type error within a node. The Go compiler
// accepted the code, so the error is about something that we cannot see.
func (l *lowerer) requireResolved(node ast.Node) {
	if problem := l.Problem(node); problem != nil {
		l.b.Pos = l.Pos(problem.Pos)
		l.fail("%s; kernels see only registered files, and of the standard library only what package kernel lists", problem.Msg)
	}
}

// isOutlined reports whether calls to a function stay calls. Our own math marks
// its rare, long paths so. Users' functions can fault, which only inlined code can report.
func (l *lowerer) isOutlined(decl *ast.FuncDecl, signature *types.Signature) bool {
	return decl.Doc != nil && decl.Recv == nil && decl.Type.TypeParams == nil && l.Trusted(decl.Pos()) &&
		slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool { return c.Text == "//go:noinline" }) &&
		!slices.Contains(append(l.tupleLeaves(signature.Params()), l.tupleLeaves(signature.Results())...), ir.Ptr)
}

func (l *lowerer) outline(f *types.Func) *ir.Func {
	if l.outlined[f] == nil {
		outlined := &ir.Func{Name: f.Name(), Outline: true}
		callee := newLowerer(l.session, outlined)
		callee.wrap(outlined, callee.function(f, nil))
		l.outlined[f] = outlined
	}
	return l.outlined[f]
}
