// Package generate writes random kernels that end, and whose results Go defines.
//
// Three rules keep the order of evaluation out of the results. A call inside an
// expression changes only the tape, which no expression reads. A call that may
// change anything else, or fault, is a statement of its own. A statement that
// may fault does so in one place, and makes no calls that leave a trace.
//
// A seed must always give the same program, so nothing here ranges over a map.
package generate

import (
	"fmt"
	"go/format"
	"math/rand/v2"
	"strings"
)

// A generator writes one program. Its methods return source text, and those
// that may find nothing to work with return "" before they have used anything.
type generator struct {
	random *rand.Rand
	context

	scalars, aggregates []*typ
	tables              []*variable
	functions           []*function
	declarations        []string
	statements          []option // this program's own mix

	names, slots int
	budget       int // statements still to write, counting those that are inlined or unrolled

	hazards bool // some threads may fault
	exits   bool // some threads may return early
	shared  shared
}

// A context is what depends on the place in the program.
type context struct {
	scope      []*variable
	blockStart int // the first of scope that the innermost block declares
	frozen     int // the first of scope that may be changed
	function   *function
	typeParam  *typ
	targets    []*target
	accord     accord
	nesting    int
	loops      int // around this place; unrolling may copy what is in them

	quiet bool // calls must leave no trace
	risk  bool // the next operation that could fault should do so, in a few threads
}

const (
	modulePath = "github.com/anywarp/anywarp"
	maxNesting = 4
)

// Program returns the source of a package that holds one prelude.Program.
func Program(seed uint64) ([]byte, error) {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.budget, g.hazards = 25+g.below(60), g.oneIn(3)
	g.chooseTypes()
	g.chooseTables()
	kernel := g.kernel(seed)
	g.dropUncalled(kernel)
	text := kernel + strings.Join(g.declarations, "\n")

	imports := ""
	for _, p := range [][2]string{
		{"cmp.", `"cmp"`}, {"iter.", `"iter"`}, {"math.", `"math"`}, {"bits.", `"math/bits"`},
		{"fz.", "\nfz \"" + modulePath + `/internal/fuzz/harness/prelude"`},
		{"simt.", `"` + modulePath + `/simt"`},
	} {
		if strings.Contains(text, p[0]) {
			imports += p[1] + "\n"
		}
	}
	source, err := format.Source(fmt.Appendf(nil, "package p%d\n\nimport (\n%s)\n\n%s", seed, imports, text))
	if err != nil {
		return nil, fmt.Errorf("seed %d does not give Go: %w", seed, err)
	}
	return source, nil
}

// enter saves the context, until the function that it returns is called.
func (g *generator) enter() (leave func()) {
	saved := g.context
	return func() { g.context = saved }
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) below(n int) int  { return g.random.IntN(n) }
func (g *generator) oneIn(n int) bool { return g.below(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.below(len(choices))] }

// An option is one way to write something, and how often to try it.
type option struct {
	weight int
	write  func() string
}

// choose tries options until one gives text.
func (g *generator) choose(options ...option) string {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	for {
		n := g.below(total)
		for _, o := range options {
			if n -= o.weight; n < 0 {
				if text := o.write(); text != "" {
					return text
				}
				break
			}
		}
	}
}

// list returns n items with commas between them.
func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, v := range all {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
