package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A Best is the score of the best path that has just emitted a token, or the blank before it.
type Best struct{ blank, token float64 }

// How the best paths came to a cell.
const (
	blankFromToken = 1 << iota // from the cell before
	tokenFromBlank
	tokenFromToken // from the cell before
)

// A Span is the frames of a token, from Start up to End.
type Span struct{ Start, End int }

// Align finds each utterance's best path, with a block for each. It keeps two rows of scores,
// and a byte for each cell of the trellis. Of paths that tie, the one whose tokens come earliest wins.
func Align(t simt.Thread, classes int, utterances []Utterance, letters []Letter, logProbs []float32, rows []Best, ways []uint8, spans []Span, totals []float64) {
	u, never := utterances[t.Block()], math.Inf(-1)
	width, rank, size := u.Tokens+1, t.Index(), t.BlockSize()
	rows, ways, letters = rows[2*(u.First+t.Block()):], ways[u.Cells:], letters[u.First:]
	for i := rank; i < width; i += size {
		if rows[i] = (Best{never, never}); i == 0 {
			rows[i].blank = 0
		}
	}
	t.Sync()
	for frame := range u.Frames {
		scores, old, now := logProbs[(u.Row+frame)*classes:][:classes], rows[frame%2*width:], rows[(frame+1)%2*width:]
		for i := rank; i < width; i += size {
			best, before, way := old[i], never, uint8(0)
			if i > 0 {
				before = old[i-1].token
			}
			if i < u.Tokens {
				if best.blank > best.token {
					best.token, way = best.blank, tokenFromBlank
				}
				if before > best.token && letters[i].Prev != int32(i-1) {
					best.token, way = before, tokenFromToken
				}
				best.token += float64(scores[letters[i].Label])
			}
			if before > best.blank {
				best.blank, way = before, way|blankFromToken
			}
			best.blank += float64(scores[0])
			now[i], ways[frame*width+i] = best, way
		}
		t.Sync()
	}
	if rank == 0 {
		totals[t.Block()] = u.traceBack(rows[u.Frames%2*width:], ways, spans[u.First:])
	}
}

// traceBack is given spans that are all 0, and returns the path's score.
func (u Utterance) traceBack(last []Best, ways []uint8, spans []Span) float64 {
	i, total, onToken := u.Tokens, last[u.Tokens].blank, false
	if i > 0 && last[i-1].token > total {
		i, total, onToken = i-1, last[i-1].token, true
	}
	for frame := u.Frames - 1; frame >= 0 && !math.IsInf(total, -1); frame-- {
		if onToken {
			spans[i] = Span{frame, max(spans[i].End, frame+1)}
		}
		switch way := ways[frame*(u.Tokens+1)+i]; {
		case onToken && way&tokenFromBlank != 0:
			onToken = false
		case onToken && way&tokenFromToken != 0, !onToken && way&blankFromToken != 0:
			i, onToken = i-1, true
		}
	}
	return total
}
