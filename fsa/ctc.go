package fsa

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// CTCLoss returns each item's loss: minus the log of the probability of all the ways to
// align its transcript. It is +Inf for an item that has none.
//
// The log-probabilities have shape (items, frames, classes), and class 0 is the blank. Lengths has each item's
// frames, or is nil if all have them all; later frames may hold anything. The call waits to check for NaN.
//
// The gradient is that of the sum of the finite losses by the log-probabilities. For
// that by the logits under a LogSoftmax, subtract their Softmax times its sum over classes.
// Both results are the same on every run.
func CTCLoss(logProbs array.Operand[float32], lengths []int, transcripts [][]int32) (loss, gradient *array.Array[float32], err error) {
	err = try.Perform(queueOf(logProbs), func(w *task) {
		t := w.trellisOf(logProbs, lengths, transcripts)
		cells := blankOf[float32, wfsa.Cell](w, 2*t.cells)
		loss = try.Blank[float32](w, t.items)
		w.inTeams(wfsa.SumPaths, 2*t.items, team, t.classes, t.utterances, t.letters, t.values, cells, loss)

		gradient = try.Blank[float32](w, t.items, t.frames, t.classes)
		info := w.Queue.Device()
		blocks := min(t.items*t.frames, 16*info.Units*max(info.MaxUnitThreads/team, 1))
		w.inTeams(wfsa.Differentiate, blocks, team, t.frames, t.classes, t.utterances, t.letters, t.values, cells, gradient)
	})
	if err != nil {
		loss.Free()
		gradient.Free()
		return typed.FailedArray[float32](err), typed.FailedArray[float32](err), err
	}
	return loss, gradient, nil
}

// A Span is the frames from Start up to, but not including, End.
type Span struct{ Start, End int }

// An Alignment is the best way to emit a transcript.
type Alignment struct {
	Score  float64 // the sum of its log-probabilities, or -Inf if there is no way
	Tokens []Span  // the frames of each token, or nil if there is no way
}

// Align waits for the best of the alignments that [CTCLoss] adds up. Of those that tie, it takes one whose tokens come early.
func Align(logProbs array.Operand[float32], lengths []int, transcripts [][]int32) (alignments []Alignment, err error) {
	err = try.Perform(queueOf(logProbs), func(w *task) {
		t := w.trellisOf(logProbs, lengths, transcripts)
		rows, ways := blankOf[float64, wfsa.Best](w, 2*(t.tokens+t.items)), try.Scratch[uint8](w, t.cells)
		found, totals := zeros[int](w, t.tokens, fields[int, wfsa.Span]()), try.Scratch[float64](w, t.items)
		w.inTeams(wfsa.Align, t.items, team, t.classes, t.utterances, t.letters, t.values, rows, ways, found, totals)

		spans := downloadAs[Span](found)
		for i, score := range try.Get(totals.ToSlice()) {
			a, n := Alignment{Score: score}, len(transcripts[i])
			if !math.IsInf(score, -1) {
				a.Tokens = append([]Span{}, spans[:n]...)
			}
			alignments, spans = append(alignments, a), spans[n:]
		}
	})
	return alignments, err
}

// A trellis is transcripts laid against their frames. A CTC graph is so regular
// that this is many times faster than intersecting one.
type trellis struct {
	emissions
	utterances    *array.Array[int]
	letters       ints
	tokens, cells int
}

func (w *task) trellisOf(logProbs array.Operand[float32], lengths []int, transcripts [][]int32) trellis {
	t := trellis{emissions: w.emissionsOf(logProbs, lengths)}
	if len(transcripts) != t.items {
		try.Fail("there are %d transcripts, for log-probabilities of shape (%d, %d, %d), whose axes are (items, frames, classes)",
			len(transcripts), t.items, t.frames, t.classes)
	}
	utterances := make([]wfsa.Utterance, t.items)
	for i, tokens := range transcripts {
		utterances[i] = wfsa.Utterance{Row: i * t.frames, Frames: t.lengths[i], First: t.tokens, Tokens: len(tokens), Cells: t.cells}
		if len(tokens) > t.lengths[i] { // which has no alignment, and so needs no trellis
			utterances[i].Frames = 0
		}
		t.tokens, t.cells = try.Countable(t.tokens+len(tokens)), t.cells+utterances[i].Frames*(len(tokens)+1)
	}
	t.utterances, t.letters = uploadAs[int](w, utterances), uploadAs[int32](w, spell(transcripts, t.tokens, t.classes))
	return t
}

// spell links the places that have the same token, so that their gradients are added in a fixed order.
func spell(transcripts [][]int32, total, classes int) []wfsa.Letter {
	letters, latest := make([]wfsa.Letter, total), slices.Repeat([]int32{wfsa.None}, classes)
	rest := letters
	for item, tokens := range transcripts {
		for i, token := range tokens {
			if token <= Epsilon || int(token) >= classes {
				try.Fail("token %d of transcript %d is %d; with %d classes, of which 0 is the blank, tokens go from 1 to %d", i, item, token, classes, classes-1)
			}
			if rest[i] = (wfsa.Letter{Label: token, Prev: latest[token], Next: wfsa.None}); latest[token] != wfsa.None {
				rest[latest[token]].Next = int32(i)
			}
			latest[token] = int32(i)
		}
		for _, token := range tokens {
			latest[token] = wfsa.None
		}
		rest = rest[len(tokens):]
	}
	return letters
}
