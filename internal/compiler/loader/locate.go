package loader

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"strings"

	"github.com/anywarp/anywarp/internal/source"
)

// A Ref names a function: by a func value, or else by package and name.
type Ref struct {
	Value    any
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
	if !ok {
		return nil, fmt.Errorf("%s is not in the files that package %s registered; embed its file too (_test.go files are never read)",
			name, importPath)
	}
	return &Function{Name: name, Object: object, TypeArgs: TypeArgs{}}, nil
}

// literalSymbol matches the names that Go gives to function literals.
var literalSymbol = regexp.MustCompile(`\.(func)?\d+$`)

func (p *Program) findValue(value reflect.Value) (*Function, error) {
	if value.Kind() != reflect.Func || value.IsNil() {
		return nil, fmt.Errorf("need a function, not %s %v", value.Type(), value)
	}
	frame := entryFrame(value.Pointer())
	importPath, name := source.SplitSymbol(frame.Function)
	if literalSymbol.MatchString(name) {
		return p.findLiteral(frame, value.Type())
	}
	if strings.ContainsAny(name, ".-") {
		return nil, fmt.Errorf("%s is a method; pass a function, and give it the receiver as an argument", strings.TrimSuffix(name, "-fm"))
	}
	f, err := p.findName(importPath, name)
	if err != nil {
		return nil, err
	}
	if _, err := p.unify(f.Object.Type(), value.Type(), f.TypeArgs); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// NameOf returns what messages call a func value.
func NameOf(fn reflect.Value) string {
	frame := entryFrame(fn.Pointer())
	_, name := source.SplitSymbol(frame.Function)
	if literalSymbol.MatchString(name) {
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

func (p *Program) findLiteral(frame runtime.Frame, signature reflect.Type) (*Function, error) {
	place := fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
	file := p.findFile(frame.File)
	if file == nil {
		return nil, fmt.Errorf("the function at %s is in a file that is not registered; "+
			"embed it and call kernel.Register (_test.go files are never read)", place)
	}
	var found []*Function
	for _, literal := range p.literalsAt(file, frame.Line) {
		f := &Function{Name: "func@" + place, Literal: literal, TypeArgs: TypeArgs{}}
		matches, err := p.unify(p.Info.TypeOf(literal), signature, f.TypeArgs)
		if err != nil {
			return nil, fmt.Errorf("the function at %s: %w", place, err)
		}
		if matches {
			found = append(found, f)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no function literal of type %s is at %s; pass a top-level function, or a literal that calls it", signature, place)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%d function literals of type %s share %s; put each on its own lines", len(found), signature, place)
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
