package fsa

import (
	"cmp"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// A search is the host's side of a dense intersection. The kernels go through the frames on
// their own, and come back only for more memory. So that follows the states that are active.
type search struct {
	*task
	emissions
	graphs  *Batch
	policy  wfsa.Policy
	most    budget
	threads int
	scorer  []any // the kernels' arguments for the graphs and the log-probabilities

	searches      []wfsa.Search
	steps, tokens ints
	slots         int // for each item
	table         *array.Array[uint32]
}

const (
	firstTokens = 1 << 16
	firstSlots  = 1 << 15
	// A graph with fewer arcs leaves most of a large team idle.
	largeGraph = 1 << 14
)

// atFirst returns what each item starts with, before it has shown any need. Beyond a
// usual batch, the items share what that would get, or many short ones would take gigabytes.
func (s *search) atFirst(usual int) int {
	const usualItems, least = 64, 256
	return max(usual*usualItems/max(s.items, usualItems), least)
}

func (w *task) newSearch(graphs *Batch, e emissions, p Pruning) *search {
	s := &search{
		task: w, emissions: e, graphs: graphs, policy: p.policy(), threads: team,
		most:     budgetOf(cmp.Or(p.MemoryLimit, w.Queue.Device().Memory/2), e),
		scorer:   []any{e.classes, try.Stored(w, graphs.shape.RowSplits(2)), graphs.targets, graphs.labels, graphs.scores, e.values},
		searches: make([]wfsa.Search, e.items),
	}
	if graphs.arcs() >= largeGraph*graphs.Len() {
		s.threads = largeTeam
	}
	splits, steps, tokens, widest := try.Get(graphs.shape.RowSplits(1).ToSlice()), 0, 0, 1
	for i, frames := range e.lengths {
		start, states := int(splits[i%graphs.Len()]), int(splits[i%graphs.Len()+1]-splits[i%graphs.Len()])
		if states == 0 {
			start = wfsa.None
		}
		room := min(states*frames+2, s.atFirst(firstTokens), s.most.tokens)
		s.searches[i] = wfsa.Search{Start: start, Row: i * e.frames, Frames: frames, FirstStep: steps, FirstToken: tokens, Room: room}
		s.searches[i].Begin(s.policy)
		steps, tokens, widest = steps+frames+3, tokens+room, max(widest, states)
	}
	s.most.slots = min(s.most.slots, 4*widest)
	s.steps, s.tokens = blankOf[int32, wfsa.Step](w, steps), blankOf[int32, wfsa.Token](w, tokens)
	s.resizeTable(s.atFirst(firstSlots))
	return s
}

func (s *search) resizeTable(slots int) {
	if slots = min(slots, s.most.slots); slots > s.slots {
		s.table.Free()
		s.slots, s.table = slots, zeros[uint32](s.task, s.items*slots, fields[uint32, wfsa.Slot]())
	}
}

func (s *search) launch(kernel any, settings []any, rest ...any) {
	s.inTeams(kernel, s.items, s.threads, slices.Concat(settings, s.scorer, rest)...)
}

// advance runs every search to its end.
func (s *search) advance() {
	for slices.ContainsFunc(s.searches, func(u wfsa.Search) bool { return u.Status == wfsa.Running }) {
		progress := uploadAs[int](s.task, s.searches)
		s.launch(wfsa.Advance, []any{s.policy}, progress, s.steps, s.tokens, s.table)
		s.searches = downloadAs[wfsa.Search](progress)
		slots, tokens := s.slots, 0
		for i := range s.searches {
			u := &s.searches[i]
			slots = max(slots, s.provide(u, i))
			u.FirstToken, tokens = tokens, tokens+u.Room
		}
		s.resizeTable(slots)
		if old := s.tokens; tokens > old.Shape()[0] {
			moved := uploadAs[int](s.task, s.searches)
			s.tokens = blankOf[int32, wfsa.Token](s.task, tokens)
			s.inTeams(wfsa.MoveTokens, s.items, largeTeam, progress, moved, old, s.tokens)
			old.Free()
			moved.Free()
		}
		progress.Free()
	}
}

// provide gives a search that has stopped the room that it needs, and returns the slots.
// One that would pass its budget starts again on a ration.
func (s *search) provide(u *wfsa.Search, item int) (slots int) {
	switch {
	case u.Status == wfsa.Finished:
	case u.Status == wfsa.Tied:
		failTied(item)
	case u.Status == wfsa.NeedsSlots && s.slots < s.most.slots:
		u.Status, slots = wfsa.Running, 4*s.slots
	case u.Status == wfsa.NeedsTokens && u.Room < s.most.tokens:
		// The rows so far foretell the rest, but the first few often mislead.
		foretold := u.Used / max(u.Rows, 1) * (u.Frames + 1)
		u.Status, u.Room = wfsa.Running, min(max(foretold+foretold/8, u.Room+u.Room/4+s.slots/2), 8*u.Room, s.most.tokens)
	default:
		u.Begin(s.policy)
		u.Rationed, u.Room, slots = 1, s.most.tokens, s.most.slots
	}
	return slots
}

func failTied(item int) {
	try.Fail("item %d has so many paths that tie for the best score that no beam keeps it within the memory limit; raise MemoryLimit", item)
}

// trace returns each item's links in order, and the output beam that let them fit. It frees the search's memory.
func (s *search) trace(p Pruning) (links *ragged.Tensor[int64], beams []float32) {
	beams, rooms := slices.Repeat([]float32{beamOf(p.OutputBeam)}, s.items), make([]int, s.items)
	for i, u := range s.searches {
		// Too low a guess costs another pass.
		if rooms[i] = u.Used/8 + 16*(u.Frames+1); beams[i] == wfsa.NoBeam {
			rooms[i] = 3*u.Used + 1
		}
		rooms[i] = min(rooms[i], s.most.links)
	}
	searches, lags, counts := uploadAs[int](s.task, s.searches), try.Scratch[uint32](s, s.items*s.slots), try.Scratch[uint32](s, s.items)
	for {
		r, tried, fit := s.regions(rooms), upload(s.task, beams), true
		s.launch(wfsa.Trace, []any{p.AllowPartial, uint32(s.most.links)}, searches, s.steps, s.tokens, s.table, lags, tried, r.starts, r.words, counts)
		for i, count := range try.Get(counts.ToSlice()) {
			if int(count) <= rooms[i] {
				continue
			}
			fit, rooms[i] = false, min(int(count), s.most.links)
			if int(count) > s.most.links {
				if beams[i] == 0 {
					failTied(i)
				}
				beams[i] = wfsa.Narrow(beams[i])
			}
		}
		if fit {
			s.tokens.Free()
			s.table.Free()
			lags.Free()
			return s.sorted(r, array.Cast[int32](counts)), beams
		}
		r.words.Free()
		r.starts.Free()
		tried.Free()
	}
}
