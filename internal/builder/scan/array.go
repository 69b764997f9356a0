package scan

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/record"
)

// mapping compiles a call of array.Map or Map2 as it runs on whole arrays, fused with nothing.
func (s *scanner) mapping(call ssa.CallInstruction) error {
	fns, all := functions(s.origins(site{Value: call.Common().Args[0]}))
	if !all {
		s.miss(call, "cannot tell which function is mapped")
	}
	for _, f := range fns {
		if !s.isNew(variant{fn: f}) {
			continue
		}
		kernels, err := record.Capture(func() error { return s.evaluate(f) })
		if err != nil {
			return err
		}
		s.kernels = append(s.kernels, kernels...)
	}
	return nil
}

// evaluate takes the path that the program will, with a function that does nothing on the host.
func (s *scanner) evaluate(f *ssa.Function) error {
	q, err := device.Open("host")
	if err != nil {
		return err
	}
	defer q.Close()
	var operands []*graph.Node
	for param := range f.Signature.Params().Variables() {
		operands = append(operands, graph.New((*engine.Queue)(q), elementOf(param.Type()), layout.Shape{1024}, (*graph.Node).Zero))
	}
	fn := &formula.Func{Value: s.declaration(f), Arity: len(operands), Apply: func(_, _, _ []byte) {}, OnBits: func(_, _ uint64) uint64 { return 0 }}
	return graph.Call(elementOf(f.Signature.Results().At(0).Type()), fn, operands...).Eval().Err()
}

// elementOf returns how arrays store a type that satisfies array.Element.
func elementOf(t types.Type) dtype.Type {
	name := types.TypeString(types.Unalias(t), (*types.Package).Name)
	if basic, ok := types.Unalias(t).(*types.Basic); ok {
		name = types.Typ[basic.Kind()].Name()
		if name == "int" || name == "uint" {
			name += "64"
		}
	}
	for element := dtype.Bool; element <= dtype.Complex128; element++ {
		if element.Go().String() == name {
			return element
		}
	}
	return dtype.Invalid
}

// plain holds what in package array returns an error, and yet runs no kernel on a whole array.
var plain = strings.Fields("From Zeros Empty Write Upload Download ToSlice Item CopyTo Err Borrow Lend Unstack BroadcastShapes BinEdges")

// expressions notes the first place in each file that uses arrays' own kernels.
func (s *scanner) expressions(functions []*ssa.Function) {
	first := map[string]ssa.CallInstruction{}
	for call := range instructions[ssa.CallInstruction](functions) {
		if callee := call.Common().StaticCallee(); callee != nil && call.Pos().IsValid() && call.Parent().Syntax() != nil && computes(callee) {
			file := s.position(call).Filename
			if first[file] == nil || call.Pos() < first[file].Pos() {
				first[file] = call
			}
		}
	}
	for _, call := range first {
		s.miss(call, "array operations, here and below, choose their kernels by shape at run time")
	}
}

// runsOnDevice tells the algorithms of packages fsa and moe from what they do with files and Go's memory.
func runsOnDevice(s *types.Signature) bool {
	return s.Results().Len() > 1 && (strings.Contains(s.String(), ".Batch") || strings.Contains(s.String(), arrayPath) ||
		s.Recv() != nil && strings.HasSuffix(s.Recv().Type().String(), ".Batch"))
}

func computes(f *ssa.Function) bool {
	object := f.Object()
	if object == nil || object.Pkg() == nil {
		return false
	}
	results := f.Signature.Results()
	if path := object.Pkg().Path(); path != arrayPath && path != linalgPath {
		// Whatever makes a shape or a tensor runs kernels, and returns an error too.
		return path == raggedPath && results.Len() > 1 || (path == fsaPath || path == moePath) && runsOnDevice(f.Signature)
	}
	if results.Len() == 1 {
		if named, ok := results.At(0).Type().(*types.Named); ok && named.Obj().Name() == "Expr" {
			return true
		}
	}
	return results.Len() > 0 && results.At(results.Len()-1).Type().String() == "error" && !slices.Contains(plain, object.Name())
}
