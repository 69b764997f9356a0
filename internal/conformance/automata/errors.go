package automata

import (
	"errors"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var errorChecks = []check.Check{
	{Name: "bad-graphs", Run: badGraphs},
	{Name: "bad-cycles", Run: badCycles},
	{Name: "bad-networks", Run: badNetworks},
	{Name: "bad-batches", Run: badBatches},
}

// A result is a batch or an array.
type result interface {
	Err() error
	Free()
}

// refuses returns a function to pass an operation's results to. The value must carry the error too.
func refuses(t check.T, words ...string) func(result, error) {
	return func(x result, err error) {
		t.Helper()
		check.Fails(t, err, words...)
		check.Fails(t, x.Err(), words...)
		x.Free()
	}
}

// An operation is something to do with a batch.
type operation struct {
	name string
	run  func(*fsa.Batch) (result, error)
}

func operations(logProbs array.Operand[float32], lengths []int) []operation {
	return []operation{
		{"ArcSort", func(b *fsa.Batch) (result, error) { return b.ArcSort() }},
		{"TopSort", func(b *fsa.Batch) (result, error) { return b.TopSort() }},
		{"Connect", func(b *fsa.Batch) (result, error) { return b.Connect() }},
		{"Invert", func(b *fsa.Batch) (result, error) { return b.Invert() }},
		{"Union", func(b *fsa.Batch) (result, error) { return b.Union() }},
		{"AddEpsilonLoops", func(b *fsa.Batch) (result, error) { return b.AddEpsilonLoops() }},
		{"WithScores", func(b *fsa.Batch) (result, error) { return b.WithScores(b.Scores()) }},
		{"Intersect", func(b *fsa.Batch) (result, error) { return fsa.Intersect(b, b) }},
		{"Compose", func(b *fsa.Batch) (result, error) { return fsa.Compose(b, b) }},
		{"ForwardScores", func(b *fsa.Batch) (result, error) { return b.ForwardScores(fsa.Log) }},
		{"BackwardScores", func(b *fsa.Batch) (result, error) { return b.BackwardScores(fsa.Log) }},
		{"TotalScores", func(b *fsa.Batch) (result, error) { return b.TotalScores(fsa.Tropical) }},
		{"ArcPosteriors", func(b *fsa.Batch) (result, error) { return b.ArcPosteriors(fsa.Log) }},
		{"ShortestPath", func(b *fsa.Batch) (result, error) { return b.ShortestPath() }},
		{"Labels", func(b *fsa.Batch) (result, error) { return b.Labels().Eval() }},
		{"AuxLabels", func(b *fsa.Batch) (result, error) { return b.AuxLabels().Eval() }},
		{"Targets", func(b *fsa.Batch) (result, error) { return b.Targets().Eval() }},
		{"ArcMap", func(b *fsa.Batch) (result, error) { return b.ArcMap(0).Eval() }},
		{"IntersectDense", func(b *fsa.Batch) (result, error) {
			lattices, _, err := fsa.IntersectDense(b, logProbs, lengths, fsa.Pruning{})
			return lattices, err
		}},
	}
}

// wired returns an acceptor whose arcs have the label 1, but for the final ones.
func wired(states int, edges ...edge) fsa.Graph {
	g := fsa.Graph{States: states}
	for _, e := range edges {
		arc := fsa.Arc{Source: int32(e.source), Target: int32(e.target), Label: 1}
		if e.target == states-1 {
			arc.Label = fsa.Final
		}
		g.Arcs = append(g.Arcs, arc)
	}
	return g
}

func badGraphs(t check.T, q *device.Queue) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	good, transducer := wired(3, edge{0, 1}, edge{1, 2}), maker{Rand: seeded(16), labels: 2, transducer: true}.small()
	spoiled := wired(3, edge{0, 1}, edge{1, 2})
	spoiled.Arcs[1].Score = nan
	refuses(t, "arc 1", "NaN")(fsa.From(q, good, spoiled))
	refuses(t, "arc 0", "state 5")(fsa.From(q, wired(3, edge{0, 5})))
	refuses(t, "transducer")(fsa.From(q, good, transducer))
	refuses(t, "queue")(fsa.From(nil, good))

	b, two, three := upload(t, q, good), upload(t, q, good, good), upload(t, q, good, good, good)
	refuses(t, "NaN", "arc 1")(b.WithScores(check.Upload(t, q, []float32{0, nan})))
	refuses(t, "+Inf", "arc 0")(b.WithScores(check.Upload(t, q, []float32{inf, 0})))
	refuses(t, "3", "2")(b.WithScores(check.Upload(t, q, []float32{0, 0, 0})))
	refuses(t, "2", "3")(fsa.Compose(two, three))
	refuses(t, "transducer")(fsa.Intersect(upload(t, q, transducer), upload(t, q, transducer)))
	refuses(t, "7")(fsa.Intersect(b, b, fsa.Matching(7)))
	refuses(t, "7")(b.TotalScores(fsa.Semiring(7)))

	sorted, err := b.ArcSort()
	check.OK(t, err)
	check.Fails(t, b.ArcMap(0).Err(), "ArcMap")
	check.Fails(t, sorted.ArcMap(1).Err(), "ArcMap")
	check.Fails(t, sorted.ArcMap(-1).Err(), "ArcMap")
	rescored, err := sorted.WithScores(sorted.Scores().AddScalar(1))
	check.OK(t, err)
	sorted.Free()
	b.Free()
	same(t, "an arc map that outlives its batch's input", check.Download(t, rescored.ArcMap(0)), []int32{0, 1})
}

func badCycles(t check.T, q *device.Queue) {
	good := wired(3, edge{0, 1}, edge{1, 2})
	cycle := wired(4, edge{0, 1}, edge{1, 2}, edge{2, 1}, edge{2, 3})
	loop := wired(3, edge{0, 1}, edge{1, 1}, edge{1, 2})
	throughStart := wired(3, edge{0, 1}, edge{1, 0}, edge{1, 2})
	for _, g := range []fsa.Graph{cycle, loop, throughStart} {
		b := upload(t, q, good, fsa.Graph{}, g)
		refuses(t, "ForwardScores", "automaton 2", "cycle")(b.ForwardScores(fsa.Log))
		refuses(t, "cycle")(b.BackwardScores(fsa.Tropical))
		refuses(t, "cycle")(b.TotalScores(fsa.Log))
		refuses(t, "cycle")(b.ArcPosteriors(fsa.Tropical))
		refuses(t, "cycle")(b.ShortestPath())
	}
	refuses(t, "TopSort", "automaton 1", "cycle")(upload(t, q, good, cycle).TopSort())
	refuses(t, "TopSort")(upload(t, q, throughStart).TopSort())

	// With no cycle, an arc into the start leaves no order that starts there, and yet does the scores no harm.
	intoStart := upload(t, q, wired(3, edge{0, 2}, edge{1, 0}))
	refuses(t, "start")(intoStart.TopSort())
	forward, err := intoStart.ForwardScores(fsa.Log)
	check.OK(t, err)
	near(t, "an arc into the start", forward, []float64{0, impossible, 0}, 0)
}

func badNetworks(t check.T, q *device.Queue) {
	loop := wired(2, edge{0, 0}, edge{0, 1})
	graphs, transcripts := upload(t, q, loop), [][]int32{{1}, {2, 1}}
	decodingRefuses := func(graphs *fsa.Batch, logProbs array.Operand[float32], lengths []int, p fsa.Pruning, words ...string) {
		t.Helper()
		lattices, _, err := fsa.IntersectDense(graphs, logProbs, lengths, p)
		refuses(t, words...)(lattices, err)
	}
	ctcRefuses := func(logProbs array.Operand[float32], lengths []int, transcripts [][]int32, words ...string) {
		t.Helper()
		loss, gradient, err := fsa.CTCLoss(logProbs, lengths, transcripts)
		refuses(t, words...)(loss, err)
		refuses(t, words...)(gradient, err)
		_, err = fsa.Align(logProbs, lengths, transcripts)
		check.Fails(t, err, words...)
	}
	allRefuse := func(logProbs array.Operand[float32], lengths []int, words ...string) {
		t.Helper()
		decodingRefuses(graphs, logProbs, lengths, fsa.Pruning{}, words...)
		ctcRefuses(logProbs, lengths, transcripts, words...)
	}

	n := randomNetwork(seeded(17), 3, 4, 4)
	logProbs, _ := n.upload(t, q)
	allRefuse(logProbs, []int{4, 5}, "5", "4")
	allRefuse(logProbs, []int{-1, 4}, "-1")
	allRefuse(logProbs, []int{4}, "lengths")
	allRefuse(logProbs.Reshape(8, 3), nil, "(8, 3)")
	allRefuse(nil, nil, "nil")
	for word, value := range map[string]float64{"NaN": math.NaN(), "+Inf": math.Inf(1)} {
		n.items[1][2][1] = float32(value)
		spoiled, _ := n.upload(t, q)
		allRefuse(spoiled, nil, word, "item 1", "frame 2")
	}

	ctcRefuses(logProbs, nil, transcripts[:1], "transcripts")
	ctcRefuses(logProbs, nil, [][]int32{{1}, {2, 3}}, "token", "3")
	ctcRefuses(logProbs, nil, [][]int32{{0}, {}}, "token", "0")
	ctcRefuses(logProbs, nil, [][]int32{{-1}, {}}, "token", "-1")

	decodingRefuses(upload(t, q, loop, loop, loop), logProbs, nil, fsa.Pruning{}, "3", "2")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{SearchBeam: -1}, "beams", "-1")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{OutputBeam: float32(math.NaN())}, "beams", "NaN")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{SearchBeam: 9, MinActive: 5, MaxActive: 2}, "MinActive")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{MemoryLimit: -1}, "memory limit")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{MemoryLimit: 1}, "too small", "the least is")
	decodingRefuses(graphs, logProbs, nil, fsa.Pruning{MaxActive: 5}, "MaxActive", "SearchBeam")
	loop.Arcs[0].Label = 3
	decodingRefuses(upload(t, q, loop), logProbs, nil, fsa.Pruning{}, "label 3", "3 classes")

	logProbs.Free()
	allRefuse(logProbs, nil, "after Free")
}

// badBatches gives every operation the batches that have no contents.
func badBatches(t check.T, q *device.Queue) {
	logProbs, _ := randomNetwork(seeded(18), 2, 1).upload(t, q)
	good := wired(3, edge{0, 1}, edge{1, 2})
	freed, err := upload(t, q, good).ArcSort()
	check.OK(t, err)
	freed.Free()
	failed, failure := fsa.From(q, fsa.Graph{States: 1})
	for _, bad := range []struct {
		name  string
		batch *fsa.Batch
		cause error // nil if any will do
	}{{"freed", freed, device.ErrFreed}, {"failed", failed, failure}, {"nil", nil, nil}, {"zero", new(fsa.Batch), nil}} {
		fails := func(name string, err error) {
			if err == nil || bad.cause != nil && !errors.Is(err, bad.cause) {
				t.Errorf("%s of a %s batch gives the error %v", name, bad.name, err)
			}
		}
		for _, operation := range operations(logProbs, nil) {
			x, err := operation.run(bad.batch)
			fails(operation.name, err)
			fails("the result of "+operation.name, x.Err())
			x.Free()
		}
		_, err := bad.batch.ToGraphs()
		fails("ToGraphs", err)
		_, err = fsa.Compose(upload(t, q, good), bad.batch)
		fails("Compose", err)
		fails("Shape", bad.batch.Shape().RowSplits(1).Err())
		bad.batch.Free()
	}
}
