package loader

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/source"
)

// A Ref names a function: by a func value, or else by package and name.
type Ref struct {
	Value    any // a func, or a *Declaration
	Path     string
	Name     string
	TypeArgs []reflect.Type
}

// A Function is a top-level function or a literal, with its type arguments.
type Function struct {
	Name     string
	Object   *types.Func // nil for a literal
	Literal  *ast.FuncLit
	TypeArgs TypeArgs
}

// TypeArgs binds type parameters to types that have none.
type TypeArgs map[*types.TypeParam]types.Type

// Find returns the source of a function.
func (p *Program) Find(ref Ref) (*Function, error) {
	if d, ok := ref.Value.(*Declaration); ok {
		return p.findDeclaration(d)
	}
	if ref.Value != nil {
		return p.findValue(reflect.ValueOf(ref.Value))
	}
	f, err := p.findName(ref.Path, ref.Name)
	if err != nil {
		return nil, err
	}
	for i, arg := range ref.TypeArgs {
		if f.TypeArgs[f.Object.Signature().TypeParams().At(i)], err = p.typeFor(arg); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (p *Program) findName(importPath, name string) (*Function, error) {
	imported, err := p.Import(importPath)
	if err != nil {
		return nil, fmt.Errorf("cannot find %s: %w", name, err)
	}
	object, ok := imported.Scope().Lookup(name).(*types.Func)
	if !ok && isStandard(importPath) {
		return nil, fmt.Errorf("kernels cannot use %s.%s, which has no device version", importPath, name)
	}
	if !ok {
		return nil, fmt.Errorf("%s is not in the files that package %s registered; embed its file too (_test.go files are never read)",
			name, importPath)
	}
	return &Function{Name: name, Object: object, TypeArgs: TypeArgs{}}, nil
}

// literalSymbol matches the names that Go gives to function literals.
var literalSymbol = lazy.Regexp(`\.(func)?\d+$`)

func (p *Program) findValue(value reflect.Value) (*Function, error) {
	if value.Kind() != reflect.Func || value.IsNil() {
		return nil, fmt.Errorf("need a function, not %s %v", value.Type(), value)
	}
	frame := entryFrame(value.Pointer())
	importPath, name := source.SplitSymbol(frame.Function)
	if literalSymbol().MatchString(name) {
		return p.findLiteral(frame, value.Type())
	}
	if strings.ContainsAny(name, ".-") {
		return nil, fmt.Errorf("%s is a method; pass a function, and give it the receiver as an argument", strings.TrimSuffix(name, "-fm"))
	}
	f, err := p.findName(importPath, name)
	if err != nil {
		return nil, err
	}
	return p.instantiate(f.Object, value.Type())
}

// instantiate gives a function whatever type arguments follow from its type at run time.
func (p *Program) instantiate(object *types.Func, signature reflect.Type) (*Function, error) {
	f := &Function{Name: object.Name(), Object: object, TypeArgs: TypeArgs{}}
	if _, err := p.unify(object.Type(), signature, f.TypeArgs); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return f, nil
}

// NameOf returns what messages call a func value.
func NameOf(fn reflect.Value) string {
	frame := entryFrame(fn.Pointer())
	_, name := source.SplitSymbol(frame.Function)
	if literalSymbol().MatchString(name) {
		return fmt.Sprintf("func@%s:%d", path.Base(frame.File), frame.Line)
	}
	return name
}

// entryFrame describes the function that starts at pc. Its first instruction
// may belong to an inlined callee, which runtime.FuncForPC would name instead.
func entryFrame(pc uintptr) runtime.Frame {
	// Frames only walks out of inlined calls when another counter follows.
	frames := runtime.CallersFrames([]uintptr{pc + 1, 0})
	outermost, more := frames.Next()
	for more {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Entry == outermost.Entry {
			outermost = frame
		}
	}
	return outermost
}
