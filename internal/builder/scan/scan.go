// Package scan finds the kernels that Go packages visibly instantiate, without
// running them, and compiles each just as the program will.
package scan

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"

	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/portable"
)

const (
	modulePath = "github.com/anywarp/anywarp"
	kernelPath = modulePath + "/kernel"
	arrayPath  = modulePath + "/array"
	fsaPath    = modulePath + "/fsa"
	tryPath    = modulePath + "/internal/try"
	typedPath  = modulePath + "/internal/typed"
	linalgPath = modulePath + "/linalg"
	moePath    = modulePath + "/moe"
	npyPath    = modulePath + "/npy"
	raggedPath = modulePath + "/ragged"
)

// A Result is what was found in some packages.
type Result struct {
	Kernels []portable.Kernel
	Unseen  []Unseen
	// Mismatch is a warning, if the packages use another version of Anywarp.
	Mismatch string
}

// An Unseen is a place whose kernels only running the program can tell.
type Unseen struct {
	Position token.Position
	Reason   string
}

type scanner struct {
	*tracer
	fset     *token.FileSet
	kernels  []portable.Kernel
	unseen   map[Unseen]bool
	compiled map[string]bool
	launched map[*ssa.CallCommon]bool // calls of kernel.New
}

// Packages scans the packages that patterns name, and those that they import.
// It registers their device code with this process. They may embed the folder
// output, which need not exist yet.
func Packages(patterns []string, tags, output string) (*Result, error) {
	flags, discard, err := pretendFilled(output)
	if err != nil {
		return nil, err
	}
	defer discard()
	if tags != "" {
		flags = append(flags, "-tags="+tags)
	}
	users, anywarp, err := load(flags, patterns)
	if err != nil {
		return nil, err
	}
	functions := functionsOf(users)
	if err := registerAll(flags, users, functions); err != nil {
		return nil, err
	}
	s := &scanner{
		tracer: newTracer(functions), fset: users[0].Fset,
		unseen: map[Unseen]bool{}, compiled: map[string]bool{}, launched: map[*ssa.CallCommon]bool{},
	}
	for _, pass := range []struct {
		callee string
		visit  func(ssa.CallInstruction) error
	}{
		{"(*" + kernelPath + ".Kernel).Launch", s.launch},
		{kernelPath + ".New", s.unlaunched},
		{arrayPath + ".Map", s.mapping},
		{arrayPath + ".Map2", s.mapping},
	} {
		for _, call := range callsOf(functions, pass.callee) {
			if err := pass.visit(call); err != nil {
				return nil, fmt.Errorf("%s: %w", s.position(call), err)
			}
		}
	}
	s.expressions(functions)
	unseen := slices.SortedFunc(maps.Keys(s.unseen), func(a, b Unseen) int {
		return cmp.Or(cmp.Compare(a.Position.Filename, b.Position.Filename), a.Position.Offset-b.Position.Offset, cmp.Compare(a.Reason, b.Reason))
	})
	return &Result{Kernels: s.kernels, Unseen: unseen, Mismatch: compareVersions(anywarp)}, nil
}

func callsOf(functions []*ssa.Function, callee string) (calls []ssa.CallInstruction) {
	for call := range instructions[ssa.CallInstruction](functions) {
		if calleeName(call.Common()) == callee {
			calls = append(calls, call)
		}
	}
	return calls
}

func registerAll(flags []string, users []*packages.Package, functions []*ssa.Function) error {
	context, err := deviceContext(flags)
	if err != nil {
		return err
	}
	for _, call := range callsOf(functions, kernelPath+".Register") {
		if i := slices.IndexFunc(users, func(p *packages.Package) bool { return p.Types == packageOf(call.Parent()) }); i >= 0 {
			if err := register(users[i], context); err != nil {
				return err
			}
		}
	}
	return nil
}

// packageOf returns nil for a function that has no source, such as a method value.
func packageOf(f *ssa.Function) *types.Package {
	if f = cmp.Or(f.Origin(), f); f.Pkg == nil {
		return nil
	}
	return f.Pkg.Pkg
}

func (s *scanner) position(call ssa.CallInstruction) token.Position {
	return s.fset.Position(cmp.Or(call.Pos(), call.Parent().Pos()))
}

func (s *scanner) miss(call ssa.CallInstruction, format string, args ...any) {
	s.unseen[Unseen{s.position(call), fmt.Sprintf(format, args...)}] = true
}

// contexts returns each call of the function that holds an instruction. Tracing
// within one at a time keeps the arguments of a helper's callers apart.
func (s *scanner) contexts(in ssa.Instruction) (frames []*frame) {
	for _, call := range s.callers[in.Parent()] {
		frames = append(frames, &frame{call: call, callee: in.Parent()})
	}
	if frames == nil {
		return []*frame{nil}
	}
	return frames
}

// functions returns those of the origins that a device can be given, and whether all are.
func functions(origins []site) (found []*ssa.Function, all bool) {
	all = len(origins) > 0
	for _, origin := range origins {
		f, ok := origin.Value.(*ssa.Function)
		switch {
		case ok && packageOf(f) != nil && f.Signature.Recv() == nil:
			found = append(found, f)
		case !isNil(origin):
			all = false
		}
	}
	return found, all
}

func isNil(s site) bool {
	c, ok := s.Value.(*ssa.Const)
	return ok && c.IsNil()
}

// declaration describes a function as the kernel compiler needs it.
func (s *scanner) declaration(f *ssa.Function) *loader.Declaration {
	d := &loader.Declaration{TypeArgs: map[string]types.Type{}}
	if literal, ok := f.Syntax().(*ast.FuncLit); ok {
		d.Literal = s.fset.PositionFor(literal.Pos(), false)
	} else {
		d.Path, d.Name = packageOf(f).Path(), cmp.Or(f.Origin(), f).Name()
	}
	for i, arg := range f.TypeArgs() {
		d.TypeArgs[f.TypeParams().At(i).Obj().Name()] = arg
	}
	return d
}

// isNew reports whether a variant comes up for the first time.
func (s *scanner) isNew(v variant) bool {
	key := fmt.Sprint(v.unchecked, v.block)
	for _, f := range append([]*ssa.Function{v.fn}, v.funcs...) {
		key += fmt.Sprintf(" %p", f)
	}
	seen := s.compiled[key]
	s.compiled[key] = true
	return !seen
}
