package linalg

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/ragged"
)

// An Option changes how a dense product is computed. The zero Option changes nothing.
type Option struct {
	_      [0]func() // not comparable, so that it may come to hold anything
	tf32   bool
	using  string
	groups *graph.Node
	rows   int // that the groups have in all
}

// TF32 lets matrix units round float32 factors to 10 bits of fraction, which is several
// times as fast. Sums stay in float32. Other types, and devices without such units, ignore it.
func TF32() Option { return Option{tf32: true} }

// Using forces a plan: one as [Plans] names it, such as "tiles-128x128"; "vendor", for the
// library of the device's maker; or "own", for the best that needs no such library.
// If the device cannot follow it, evaluation fails, and says why.
func Using(plan string) Option { return Option{using: plan} }

// Groups cuts the rows of the left factor, which is one matrix, into the innermost lists of
// a ragged shape. The right factor is a stack with a matrix for each list, and the result is
// one matrix. All the groups take one launch, and their sizes stay on the device.
func Groups(rows *ragged.Shape) Option {
	return Option{groups: typed.Node(rows.RowSplits(-1)), rows: rows.TotalSize(-1)}
}

// settingsOf gathers the options for a left factor. Where two disagree, the later wins.
func settingsOf(left *graph.Node, options []Option) (s graph.ProductSettings) {
	for _, o := range options {
		switch {
		case o.tf32:
			s.TF32 = true
		case o.using != "":
			s.Using = o.using
		case o.groups == nil:
		case o.groups.Err() == nil && left.Err() == nil && len(left.Shape) == 2 && left.Shape[0] != o.rows:
			s.Groups = graph.Failed(layout.Errorf("the groups have %d rows in all, but the left factor has shape %v", o.rows, left.Shape))
		default:
			s.Groups = o.groups
		}
	}
	return s
}

// Plans returns the plan of each dense product that x.Eval would compute, in their order. It computes nothing.
func Plans[T array.Element](x array.Operand[T]) ([]string, error) {
	choices, err := typed.Node(x).Choices()
	var plans []string
	for _, c := range choices {
		plans = append(plans, c.Plan.String())
	}
	return plans, err
}
