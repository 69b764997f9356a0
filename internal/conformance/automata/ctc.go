package automata

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var ctcChecks = []check.Check{
	{Name: "ctc/enumerated", Run: func(t check.T, q *device.Queue) { tiny(q).agrees(t, q, byEnumeration) }},
	{Name: "ctc/loss", Run: func(t check.T, q *device.Queue) {
		for _, l := range lessons(q) {
			l.agrees(t, q, byTrellis)
		}
	}},
	{Name: "ctc/finite-masks", Run: finiteMasks},
	{Name: "ctc/views", Run: views},
	{Name: "ctc/lattices", Run: lossOfLattices},
	{Name: "ctc/align", Run: align},
}

// A lesson is the inputs of CTCLoss and Align.
type lesson struct {
	name string
	network
	transcripts [][]int32
}

// A task is the size of one item.
type task struct{ frames, tokens int }

func randomLesson(name string, r *rand.Rand, classes int, tasks ...task) lesson {
	l := lesson{name: name, network: network{classes: classes}}
	for _, size := range tasks {
		tokens := make([]int32, size.tokens)
		for i := range tokens {
			tokens[i] = 1 + r.Int32N(int32(classes-1))
		}
		l.items = append(l.items, randomNetwork(r, classes, size.frames).items...)
		l.transcripts = append(l.transcripts, tokens)
	}
	return l
}

// tiny has items on both sides of having frames enough, some for want of a blank between repeated tokens.
func tiny(q *device.Queue) lesson {
	r, tasks := seeded(7), []task{{0, 0}, {0, 1}, {3, 0}, {1, 1}, {1, 2}}
	for range sized(q, 4, 300) {
		tasks = append(tasks, task{r.IntN(7), r.IntN(4)})
	}
	l := randomLesson("tiny", r, 3, tasks...)
	l.masked(r, 12, impossible)
	l.items = append(l.items, randomNetwork(r, 3, 2, 3, 6).items...)
	l.transcripts = append(l.transcripts, []int32{1, 1}, []int32{1, 1}, []int32{2, 1, 2})
	return l
}

func lessons(q *device.Queue) []lesson {
	r := seeded(8)
	masked := randomLesson("masked", r, 6, task{20, 4}, task{12, 3}, task{16, 0}, task{20, 7})
	masked.masked(r, 8, impossible)
	all := []lesson{
		randomLesson("no items", r, 4),
		randomLesson("no frames", r, 4, task{0, 0}, task{0, 2}),
		randomLesson("only blanks", r, 1, task{3, 0}, task{3, 0}),
		randomLesson("one token, repeated", r, 2, task{9, 5}, task{8, 5}, task{14, 5}),
		randomLesson("many classes", r, 1100, task{6, 3}, task{2, 3}, task{5, 5}),
		randomLesson("more tokens than threads", r, 40, task{285, 260}),
		masked,
		tiny(q),
	}
	if isFast(q) {
		all = append(all,
			randomLesson("around a block", r, 9, task{200, 127}, task{200, 128}, task{400, 255}, task{400, 256}, task{700, 512}, task{300, 299}),
			randomLesson("long", r, 30, task{3000, 1100}, task{10, 2}, task{4000, 15}))
	}
	return all
}

func (l lesson) expected(oracle ctcOracle) (losses, gradient []float64) {
	size := l.frames() * l.classes
	gradient = make([]float64, len(l.items)*size)
	for i, u := range l.items {
		losses = append(losses, oracle(u, l.transcripts[i], gradient[i*size:]))
	}
	return losses, gradient
}

const lossTolerance, gradientTolerance = 1e-6, 2e-5

func (l lesson) agrees(t check.T, q *device.Queue, oracle ctcOracle) {
	t.Helper()
	logProbs, lengths := l.upload(t, q)
	loss, gradient, err := fsa.CTCLoss(logProbs, lengths, l.transcripts)
	check.OK(t, err)
	same(t, l.name+": the loss's shape", loss.Shape(), []int{len(l.items)})
	same(t, l.name+": the gradient's shape", gradient.Shape(), logProbs.Shape())
	wantLoss, wantGradient := l.expected(oracle)
	near(t, l.name+": loss", loss, wantLoss, lossTolerance)
	near(t, l.name+": gradient", gradient, wantGradient, gradientTolerance)
}

// finiteMasks rules classes out with -1e30, as models do that must avoid infinities.
func finiteMasks(t check.T, q *device.Queue) {
	r := seeded(9)
	l := randomLesson("masks that a path can avoid", r, 5, task{16, 3}, task{12, 2})
	for _, u := range l.items {
		for frame := 0; frame < len(u); frame += 2 {
			u[frame][r.IntN(l.classes)] = -1e30
		}
	}
	l.agrees(t, q, byTrellis)

	// Beside such a score, float64 loses all the others. What is left to ask is that the posteriors are probabilities.
	for class := range l.classes {
		l.items[0][5][class] = -1e30
	}
	logProbs, lengths := l.upload(t, q)
	loss, gradient, err := fsa.CTCLoss(logProbs, lengths, l.transcripts)
	check.OK(t, err)
	want, _ := l.expected(byTrellis)
	near(t, "a mask that no path avoids: loss", loss, want, lossTolerance)
	for i, slope := range check.Download(t, gradient) {
		if isProbability := slope <= 0 && slope >= -1-gradientTolerance; !isProbability {
			t.Fatalf("a mask that no path avoids: element %d of the gradient is %v", i, slope)
		}
	}
}

// views passes scores that lie frame by frame in memory, as PyTorch has them, and a formula.
func views(t check.T, q *device.Queue) {
	l := randomLesson("views", seeded(10), 4, task{7, 2}, task{5, 3}, task{6, 1})
	logProbs, lengths := l.upload(t, q)
	byFrame := check.Upload(t, q, check.Download(t, logProbs.Transpose(1, 0, 2)), 7, 3, 4).Transpose(1, 0, 2)
	wantLoss, wantGradient := l.expected(byTrellis)
	loss, gradient, err := fsa.CTCLoss(byFrame, lengths, l.transcripts)
	check.OK(t, err)
	near(t, "a view's loss", loss, wantLoss, lossTolerance)
	near(t, "a view's gradient", gradient, wantGradient, gradientTolerance)
	loss, _, err = fsa.CTCLoss(byFrame.Neg().Neg(), lengths, l.transcripts)
	check.OK(t, err)
	near(t, "a formula's loss", loss, wantLoss, lossTolerance)
}

// lossOfLattices gets the loss as k2 does, from each transcript's graph and from the topology composed with it.
func lossOfLattices(t check.T, q *device.Queue) {
	l := tiny(q)
	built := func(g fsa.Graph, err error) fsa.Graph {
		check.OK(t, err)
		return g
	}
	var direct, linear []fsa.Graph
	for _, tokens := range l.transcripts {
		direct, linear = append(direct, built(fsa.CTCGraph(tokens, fsa.Standard))), append(linear, fsa.Linear(tokens))
	}
	composed, err := fsa.Compose(upload(t, q, built(fsa.CTCTopology(l.classes-1, fsa.Standard))), upload(t, q, linear...))
	check.OK(t, err)
	logProbs, lengths := l.upload(t, q)
	want, _ := l.expected(byTrellis)
	for name, graphs := range map[string]*fsa.Batch{"direct": upload(t, q, direct...), "composed": composed} {
		lattices, _, err := fsa.IntersectDense(graphs, logProbs, lengths, fsa.Pruning{})
		check.OK(t, err)
		totals, err := lattices.TotalScores(fsa.Log)
		check.OK(t, err)
		near(t, name, totals.Neg(), want, 1e-10)
	}
}

func align(t check.T, q *device.Queue) {
	ties := randomLesson("ties", seeded(11), 3, task{9, 3}, task{4, 1})
	ties.masked(seeded(11), 1, -1)
	for _, l := range append(lessons(q), ties) {
		logProbs, lengths := l.upload(t, q)
		alignments, err := fsa.Align(logProbs, lengths, l.transcripts)
		check.OK(t, err)
		if len(alignments) != len(l.items) {
			t.Fatalf("%s: %d alignments, want %d", l.name, len(alignments), len(l.items))
		}
		for i, got := range alignments {
			isBestAlignment(t, fmt.Sprint(l.name, ", item ", i), got, l.items[i], l.transcripts[i])
		}
	}
}

func isBestAlignment(t check.T, context string, got fsa.Alignment, u utterance, tokens []int32) {
	t.Helper()
	_, best := trellis(u, tokens, math.Max)
	if best == impossible {
		tokens = nil
	}
	if got.Score != best || len(got.Tokens) != len(tokens) {
		t.Fatalf("%s: %d tokens score %v, want %d with %v", context, len(got.Tokens), got.Score, len(tokens), best)
	}
	classes, earliest := make([]int32, len(u)), 0
	for i, span := range got.Tokens {
		if i > 0 && tokens[i] == tokens[i-1] {
			earliest++
		}
		if span.Start < earliest || span.End <= span.Start || span.End > len(u) {
			t.Fatalf("%s: token %d has frames %v, want some from %d to %d", context, i, span, earliest, len(u))
		}
		for frame := span.Start; frame < span.End; frame++ {
			classes[frame] = tokens[i]
		}
		earliest = span.End
	}
	score := 0.0
	for frame, class := range classes {
		score += float64(u[frame][class])
	}
	if best != impossible && score != best {
		t.Fatalf("%s: the spans %v score %v, want %v", context, got.Tokens, score, best)
	}
}
