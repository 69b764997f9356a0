package wfsa

import "github.com/anywarp/anywarp/simt"

// An Utterance says where one item of a batch lies. Its trellis has a row of cells
// for each frame, and a row has one more cell than there are tokens.
type Utterance struct {
	Row, Frames   int // among the rows of log-probabilities
	First, Tokens int
	Cells         int // in the trellises of those before it
}

// A Letter is a token of a transcript.
type Letter struct {
	Label      int32
	Prev, Next int32 // the nearest places in the transcript with that label, or None
}

// A Cell is the probability of all paths that have just emitted a token, or the blank before it.
// The token of a row's last cell means nothing.
type Cell struct{ blank, token wide }

// SumPaths fills two trellises for each utterance, with a block for each: that of the paths from the
// start, and after it that of the paths to the end, which is the same with frames and tokens reversed.
func SumPaths(t simt.Thread, classes int, utterances []Utterance, letters []Letter, logProbs []float32, cells []Cell, losses []float32) {
	u, reversed := utterances[t.Block()/2], t.Block()%2 == 1
	width, rank, size := u.Tokens+1, t.Index(), t.BlockSize()
	first, row, step := u.First, u.Row, 1
	if cells = cells[2*u.Cells:]; reversed {
		cells, first, row, step = cells[u.Frames*width:], u.First+u.Tokens-1, u.Row+u.Frames-1, -1
	}
	labelAt := func(i int) int32 {
		if i < 0 || i >= u.Tokens {
			return 0
		}
		return letters[first+step*i].Label
	}
	// A thread's first cell is usually its only one. It fetches the scores for that a frame
	// ahead, as nothing else would hide the wait for them.
	firstLabel, firstRepeats := labelAt(rank), labelAt(rank) == labelAt(rank-1)
	var blankAhead, tokenAhead float32
	fetch := func(frame int) {
		if frame < u.Frames {
			blankAhead, tokenAhead = logProbs[(row+step*frame)*classes], logProbs[(row+step*frame)*classes+int(firstLabel)]
		}
	}
	fetch(0)
	for frame := range u.Frames {
		blank, score, repeats := wideExp(blankAhead), tokenAhead, firstRepeats
		fetch(frame + 1)
		for i := rank; i < width; i += size {
			own, before := Cell{impossible(), impossible()}, impossible()
			if frame > 0 {
				if own = cells[(frame-1)*width+i]; i > 0 {
					before = cells[(frame-1)*width+i-1].token
				}
			} else if i == 0 {
				own.blank = certain()
			}
			if i != rank {
				score, repeats = logProbs[(row+step*frame)*classes+int(labelAt(i))], labelAt(i) == labelAt(i-1)
			}
			toBlank := own.blank.plus(before)
			toToken := toBlank
			if repeats { // a blank must part the two
				toToken = own.blank
			}
			cells[frame*width+i] = Cell{toBlank.times(blank), toToken.plus(own.token).times(wideExp(score))}
		}
		t.Sync()
	}
	if rank == 0 && !reversed {
		losses[t.Block()/2] = 0 - u.total(cells).log()
	}
}

// total is given the utterance's trellises.
func (u Utterance) total(cells []Cell) wide {
	last := u.Frames*(u.Tokens+1) - 1
	switch {
	case u.Frames == 0 && u.Tokens == 0:
		return certain()
	case u.Frames == 0:
		return impossible()
	case u.Tokens == 0:
		return cells[last].blank
	}
	return cells[last].blank.plus(cells[last-1].token)
}

// Differentiate gives each row of the gradient to a warp, or to a thread that is alone
// in its block. Every utterance has so many frames there, whatever its own length.
func Differentiate(t simt.Thread, frames, classes int, utterances []Utterance, letters []Letter, logProbs []float32, cells []Cell, gradient []float32) {
	lane, lanes := t.Lane(), min(t.WarpSize(), t.BlockSize())
	for row := t.Global() / lanes; row < len(utterances)*frames; row += t.Blocks() * t.BlockSize() / lanes {
		u, frame := utterances[row/frames], row%frames
		out, scores, own := gradient[row*classes:][:classes], logProbs[row*classes:][:classes], cells[2*u.Cells:]
		for class := lane; class < classes; class += lanes {
			out[class] = 0
		}
		total, width := u.total(own), u.Tokens+1
		if frame >= u.Frames || total.isZero() {
			continue
		}
		t.SyncWarp()

		forward, backward := own[frame*width:][:width], own[(2*u.Frames-1-frame)*width:][:width]
		// Both halves of a path have paid for this frame, so one payment is divided out.
		blanks, whole := float32(0), total.times(wideExp(scores[0]))
		for i := lane; i < width; i += lanes {
			blanks += share(forward[i].blank, backward[u.Tokens-i].blank, whole)
			if i == u.Tokens || letters[u.First+i].Prev != None {
				continue
			}
			label := letters[u.First+i].Label
			tokens, whole := float32(0), total.times(wideExp(scores[label]))
			for same := i; same != None; same = int(letters[u.First+same].Next) {
				tokens += share(forward[same].token, backward[u.Tokens-1-same].token, whole)
			}
			out[label] = 0 - min(tokens, 1)
		}
		if lanes > 1 {
			blanks = simt.WarpSum(t, blanks)
		}
		if lane == 0 {
			out[0] = 0 - min(blanks, 1)
		}
	}
}

// share returns forward * backward / whole.
func share(forward, backward, whole wide) float32 {
	if whole.isZero() {
		return 0
	}
	return wide{forward.fraction * backward.fraction / whole.fraction, forward.exponent + backward.exponent}.over(whole.exponent)
}
