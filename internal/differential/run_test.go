//go:build thorough

package differential

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

const seedVariable = "ANYWARP_NUMPY_SEED"

var seed = cmp.Or(os.Getenv(seedVariable), "1")

// The forms that a case's arguments take; see oracle/draws.py.
var (
	layouts = []string{"contiguous", "transposed", "reversed", "strided", "offset", "broadcast", "lazy", "mixed"}
	edges   = []string{"empty", "0-d", "wrong"}
)

// A budget is how many cases each function gets, since nearly every one needs a kernel of its own.
// Types and forms rotate, so that no pair of them comes twice until all have come once.
type budget struct {
	layouts, edges int
	// perPair makes those the number of cases for each pair of a type and a form.
	// A function of few types gets more.
	perPair bool
	// together is how many elementwise functions share a kernel.
	together int
}

func compare(t *testing.T, q *device.Queue, b budget) {
	t.Helper()
	t.Log(q.Device())
	t.Cleanup(func() { q.Close() })
	o := startOracle(t)
	for _, functions := range groups(functions(), b.together) {
		var names []string
		for _, f := range functions {
			names = append(names, f.name())
		}
		t.Run(strings.Join(slices.Compact(names), ","), func(t *testing.T) {
			t.Parallel()
			g := group{t: t, parent: q, oracle: o, functions: functions, compared: make([]int, len(functions))}
			g.spend(b)
			g.report()
		})
	}
}

// groups joins neighbours that take the same types and are elementwise, as a first argument named a shows.
func groups(all []*function, together int) (joined [][]*function) {
	joins := func(f, g *function) bool {
		isElementwise := func(f *function) bool { return strings.Split(f.arguments(), ",")[0] == "a" }
		sameType := func(x, y elementType) bool { return x.Type == y.Type }
		return isElementwise(f) && isElementwise(g) && slices.EqualFunc(f.types, g.types, sameType)
	}
	for _, f := range all {
		if i := slices.IndexFunc(joined, func(g []*function) bool { return len(g) < together && joins(f, g[0]) }); i >= 0 {
			joined[i] = append(joined[i], f)
		} else {
			joined = append(joined, []*function{f})
		}
	}
	return joined
}

// A group is functions that are tried together, on the same arguments.
type group struct {
	t          *testing.T
	parent     *device.Queue
	oracle     oracle
	functions  []*function
	compared   []int // for each function, the elements that have agreed
	mismatches []string
}

func (g *group) spend(b budget) {
	if types := len(g.functions[0].types); b.perPair {
		b.layouts, b.edges = b.layouts*max(types, 12)*len(layouts), b.edges*types*len(edges)
	}
	// A draw may give an error or no elements, and agreeing on that is not enough.
	for n := 0; n < b.layouts || g.idle() != nil && len(g.mismatches) == 0; n++ {
		if n > b.layouts+20 {
			g.t.Fatalf("%s never gave an element to compare", g.idle().call)
		}
		g.try(layouts, n)
	}
	for n := range b.edges {
		g.try(edges, n)
	}
}

func (g *group) idle() *function {
	for i, f := range g.functions {
		if g.compared[i] == 0 && f.numpy != refused {
			return f
		}
	}
	return nil
}

// try runs the nth case of the rotation.
func (g *group) try(forms []string, n int) {
	first := g.functions[0]
	hash := func(v any) uint32 {
		return crc32.ChecksumIEEE(fmt.Append(nil, seed, first.call, first.numpy, forms, v))
	}
	shuffle := rand.New(rand.NewPCG(uint64(hash("rotation")), 0))
	turn, round := n%len(first.types), n/len(first.types)
	e, form := first.types[shuffle.Perm(len(first.types))[turn]], forms[shuffle.Perm(len(forms))[(turn+round)%len(forms)]]

	q, err := g.parent.Child()
	if err != nil {
		g.t.Fatal(err)
	}
	c := caller{t: g.t, q: q, types: typesFor(e), operands: map[string]reflect.Value{}}
	cases, results := make([]testCase, len(g.functions)), make([][]reflect.Value, len(g.functions))
	for i, f := range g.functions {
		cases[i] = testCase{hash(n), numpyName(e.Type), numpyName(e.index), form, f.arguments(), f.numpy}
		results[i] = c.call(f.instance[e.Type], g.oracle.ask(g.t, request{Case: cases[i]}).Arguments)
	}
	if len(results) > 1 {
		evaluateTogether(results)
	}
	failed := false
	for i, f := range g.functions {
		got := collect(results[i])
		got.Written = c.written.IsValid() && results[i][len(results[i])-1] == c.written
		verdict := g.oracle.ask(g.t, request{cases[i], true, got})
		g.compared[i], failed = g.compared[i]+verdict.Compared, failed || got.Error != ""
		if verdict.Mismatch != "" {
			g.mismatches = append(g.mismatches, fmt.Sprintf("%s of %v, %s, is not %s: %s", f.call, e.Type, form, f.numpy, verdict.Mismatch))
		}
	}
	if err := q.Close(); err != nil && !failed {
		g.t.Errorf("%s of %v, %s: a fault went unnoticed: %v", first.call, e.Type, form, err)
	}
}

// evaluateTogether replaces expressions by their values, which carry any error.
func evaluateTogether(results [][]reflect.Value) {
	var assignments []array.Assignment
	for _, r := range results {
		if toNew := r[0].MethodByName("ToNew"); toNew.IsValid() && r[0].Interface().(array.Any).Err() == nil {
			value := reflect.New(toNew.Type().In(0).Elem())
			assignments, r[0] = append(assignments, invoke(toNew, value)[0].Interface().(array.Assignment)), value.Elem()
		}
	}
	_ = array.Assign(assignments...)
}

// report shows the shortest mismatches, which are the easiest to follow.
func (g *group) report() {
	if len(g.mismatches) == 0 {
		return
	}
	slices.SortStableFunc(g.mismatches, func(x, y string) int { return len(x) - len(y) })
	g.t.Errorf("%d cases differ from NumPy; to repeat them: %s=%s go test -tags thorough -run '^%s$'\n\n%s", len(g.mismatches),
		seedVariable, seed, strings.ReplaceAll(g.t.Name(), "/", "$/^"), strings.Join(g.mismatches[:min(3, len(g.mismatches))], "\n\n"))
}
