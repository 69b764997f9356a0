package softfloat

import (
	"strings"
	"sync"

	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"

	// It registers the source of the routines.
	_ "github.com/anywarp/anywarp/internal/kernels/soft64"
)

const soft64Path = "github.com/anywarp/anywarp/internal/kernels/soft64"

// A library holds the functions of package soft64 by name. Kernels share them,
// so they never change.
type library map[string]*ir.Func

// routineFor names the function for each operation that has one to itself.
var routineFor = map[ir.Op]string{
	ir.Add: "Add", ir.Mul: "Mul", ir.Div: "Div", ir.Sqrt: "Sqrt", ir.FMA: "FMA", ir.Min: "Min", ir.Max: "Max",
	ir.Eq: "Equal", ir.Lt: "Less", ir.Le: "LessOrEqual",
	ir.Floor: "Floor", ir.Ceil: "Ceil", ir.Trunc: "Trunc", ir.RoundToEven: "RoundToEven",
}

var loadLibrary = sync.OnceValues(func() (library, error) {
	names := strings.Fields("FromInt FromUint FromFloat32 ToInt ToUint ToFloat32")
	for _, name := range routineFor {
		names = append(names, name)
	}
	routines := library{}
	for _, name := range names {
		f, err := compiler.Func(loader.Ref{Path: soft64Path, Name: name})
		if err != nil {
			return nil, err
		}
		f.Outline, routines[name] = true, f
	}
	return routines, nil
})
