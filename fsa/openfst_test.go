//go:build thorough

package fsa_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// fstTool pipes its input through one of OpenFst's programs.
func fstTool(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	var complaint bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &complaint)
	}
	return output
}

func needFstTools(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("fstcompile"); err != nil {
		toolchain.Missing(t, fmt.Errorf("put OpenFst's tools (Debian's libfst-tools) on PATH: %w", err))
	}
}

// toFst compiles a transducer without the help of package fsa. The final label becomes an ordinary one.
func toFst(t *testing.T, g fsa.Graph, arcType string) []byte {
	t.Helper()
	var text []byte
	for _, arc := range g.Arcs {
		if arc.Label == fsa.Final {
			arc.Label, arc.Aux = 1000, 1000
		}
		text = fmt.Appendln(text, arc.Source, arc.Target, arc.Label, arc.Aux, 0-float64(arc.Score))
	}
	if g.States > 0 {
		text = fmt.Appendln(text, g.States-1)
	}
	return fstTool(t, text, "fstcompile", "--keep_state_numbering", "--arc_type="+arcType)
}

func fstFile(t *testing.T, fst []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "fst")
	check.OK(t, os.WriteFile(name, fst, 0o600))
	return name
}

// isomorphic compares a batch with OpenFst's results, whose states may be numbered otherwise.
func isomorphic(t *testing.T, b *fsa.Batch, want [][]byte) {
	t.Helper()
	graphs, err := b.ToGraphs()
	check.OK(t, err)
	if len(graphs) != len(want) || !slices.ContainsFunc(graphs, func(g fsa.Graph) bool { return g.States > 0 }) {
		t.Fatalf("got %d graphs, want %d that are not all empty", len(graphs), len(want))
	}
	for i, g := range graphs {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Logf("%d states and %d arcs", g.States, len(g.Arcs))
			fstTool(t, toFst(t, g, "standard"), "fstisomorphic", "--delta=1e-6", "-", fstFile(t, want[i]))
		})
	}
}

// randomTransducers returns one of each size, in no topological order. Their
// scores add exactly, and are so many that no two arcs or paths are likely to tie.
func randomTransducers(seed uint64, cyclic bool, sizes ...int) (graphs []fsa.Graph) {
	r := rand.New(rand.NewPCG(seed, 2))
	for _, states := range sizes {
		g, order := fsa.Graph{States: states, Transducer: true}, r.Perm(states-2)
		for i := range order {
			order[i]++
		}
		order = slices.Concat([]int{0}, order, []int{states - 1})
		for source := range states - 1 {
			later := order[slices.Index(order, source)+1:]
			for range 2 + r.IntN(3) {
				arc := fsa.Arc{Source: int32(source), Label: r.Int32N(3), Aux: r.Int32N(3), Score: -float32(r.IntN(1<<16)) / (1 << 14)}
				arc.Target = int32(later[r.IntN(min(len(later), 2+states/4))])
				if cyclic && r.IntN(3) == 0 {
					arc.Target = r.Int32N(int32(states))
				}
				if int(arc.Target) == states-1 {
					arc.Label, arc.Aux = fsa.Final, fsa.Final
				}
				g.Arcs = append(g.Arcs, arc)
			}
		}
		graphs = append(graphs, g)
	}
	return graphs
}

func TestComposeAgainstOpenFst(t *testing.T) {
	needFstTools(t)
	sizes := []int{3, 5, 8, 8, 12, 40}
	as := slices.Concat(randomTransducers(1, false, sizes...), randomTransducers(2, true, sizes...))
	bs := slices.Concat(randomTransducers(3, false, sizes...), randomTransducers(4, true, sizes...))
	var want [][]byte
	for i := range as {
		a := fstTool(t, toFst(t, as[i], "standard"), "fstarcsort", "--sort_type=olabel")
		want = append(want, fstTool(t, a, "fstcompose", "--compose_filter=sequence", "--connect", "-", fstFile(t, toFst(t, bs[i], "standard"))))
	}
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		a, _ := fsa.From(q, as...)
		b, _ := fsa.From(q, bs...)
		composed, _ := fsa.Compose(a, b)
		connected, err := composed.Connect()
		check.OK(t, err)
		isomorphic(t, connected, want)
	})
}

var acyclicSizes = []int{2, 3, 9, 30, 100, 1500}

func TestShortestPathAgainstOpenFst(t *testing.T) {
	needFstTools(t)
	graphs := randomTransducers(5, false, acyclicSizes...)
	var want [][]byte
	for _, g := range graphs {
		want = append(want, fstTool(t, toFst(t, g, "standard"), "fstshortestpath"))
	}
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		b, _ := fsa.From(q, graphs...)
		paths, err := b.ShortestPath()
		check.OK(t, err)
		isomorphic(t, paths, want)
	})
}

// fstScores returns each state's distance as a score.
func fstScores(t *testing.T, g fsa.Graph, arcType string, reverse bool) []float64 {
	t.Helper()
	scores := slices.Repeat([]float64{math.Inf(-1)}, g.States)
	output := fstTool(t, toFst(t, g, arcType), "fstshortestdistance", "--delta=1e-12", fmt.Sprint("--reverse=", reverse))
	for line := range strings.Lines(string(output)) {
		var state int
		var distance float64
		_, err := fmt.Sscan(line, &state, &distance) // which reads "Infinity" as far as "Inf"
		check.OK(t, err)
		scores[state] = -distance
	}
	return scores
}

func TestScoresAgainstOpenFst(t *testing.T) {
	needFstTools(t)
	graphs := randomTransducers(6, false, acyclicSizes...)
	for arcType, semiring := range map[string]fsa.Semiring{"standard": fsa.Tropical, "log64": fsa.Log} {
		t.Run(arcType, func(t *testing.T) {
			var forward, backward, totals []float64
			for _, g := range graphs {
				forward = append(forward, fstScores(t, g, arcType, false)...)
				backward = append(backward, fstScores(t, g, arcType, true)...)
				totals = append(totals, forward[len(forward)-1])
			}
			onEachBackend(t, func(t *testing.T, q *device.Queue) {
				agrees := func(name string, compute func(fsa.Semiring) (*array.Array[float64], error), want []float64) {
					scores, err := compute(semiring)
					check.OK(t, err)
					if got := check.Download(t, scores); !slices.EqualFunc(got, want, func(a, b float64) bool { return within(a, b, 1e-7) }) {
						t.Errorf("the %s scores are %v, want %v", name, got, want)
					}
				}
				b, _ := fsa.From(q, graphs...)
				agrees("forward", b.ForwardScores, forward)
				agrees("backward", b.BackwardScores, backward)
				agrees("total", b.TotalScores, totals)
			})
		})
	}
}
