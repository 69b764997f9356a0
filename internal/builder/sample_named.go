package builder

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/internal/kernels/screening"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/record"
)

// named is the kernels that have no settings, and so need no call to choose them.
var named = []any{
	wfsa.CountEntering, wfsa.Flood, wfsa.Score, wfsa.FollowBest,
	wfsa.FindPairs, wfsa.Pack, wfsa.CountMoves, wfsa.CountArcs, wfsa.WriteArcs,
	wfsa.Advance, wfsa.MoveTokens, wfsa.Trace, wfsa.FindSources, wfsa.WriteLattices,
	wfsa.SumPaths, wfsa.Differentiate, wfsa.Align,
	screening.Screen, experts.Group, experts.ProjectRows, experts.ProjectTiles, experts.Mix,
}

// IsNamed reports whether a kernel of the Sample is one of the automata's or the experts', and not of the arrays'.
func IsNamed(k portable.Kernel) bool {
	return slices.ContainsFunc(named, func(fn any) bool { return strings.HasSuffix("."+nameOf(fn), "."+k.Name) })
}

func nameOf(fn any) string { return loader.NameOf(reflect.ValueOf(fn)) }

func recordNamed() (err error) {
	for _, fn := range named {
		err = errors.Join(err, record.Add([]byte(nameOf(fn)), func(info *backend.Info) (backend.Program, error) {
			spec := frontend.Spec{Func: loader.Ref{Value: fn}, Block: [3]int{engine.OverThreads, 1, 1}, WarpSize: info.WarpSize, Aligned: true}
			k, err := compiler.Kernel(spec, compiler.ChecksFor(false, false))
			return backend.Program{IR: k}, err
		}))
	}
	return err
}
