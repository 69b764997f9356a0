package pool

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
)

const mib = 1 << 20

// A segment records, for each of its units, what the test knows to be using it.
type segment struct {
	backend.Memory
	taken []bool
	uses  [][]Use
}

func take(p *Pool, t *Timeline, bytes int) *Block {
	if b := p.Take(t, bytes); b != nil {
		return b
	}
	units := SegmentSize(bytes) / unit
	return p.Add(&segment{taken: make([]bool, units), uses: make([][]Use, units)}, bytes)
}

func TestBestFit(t *testing.T) {
	var p Pool
	var line Timeline
	var holes []*Block
	for _, size := range []int{4096, 1024, 2048} {
		holes = append(holes, take(&p, &line, size))
		take(&p, &line, 1)
	}
	want := holes[2].Offset
	for _, b := range holes {
		p.Put(b, nil)
	}
	if b := p.Take(&line, 1025); b.Offset != want || b.Size != 1536 {
		t.Errorf("got %d bytes at %d, want 1536 at %d", b.Size, b.Offset, want)
	}
}

func TestSmallBlocksKeepOutOfLargeSegments(t *testing.T) {
	var p Pool
	var line Timeline
	p.Put(take(&p, &line, 8*mib), nil)
	if p.Take(&line, largestSmall) != nil {
		t.Error("a small request split a large segment")
	}
	if p.Take(&line, largestSmall+1) == nil {
		t.Error("a large request did not")
	}
}

func TestBusyAndIdleNeighboursJoin(t *testing.T) {
	var p Pool
	var line, other Timeline
	p.Put(take(&p, &line, 8*mib), nil)
	first, middle := take(&p, &line, 2*mib), take(&p, &line, 2*mib)
	p.Put(first, nil)
	p.Put(middle, []Use{{&line, 7}})
	if p.Take(&other, 6*mib) != nil {
		t.Error("another timeline got a busy block")
	}
	if b := p.Take(&line, 8*mib); b == nil || b.Inherited != (Use{&line, 7}) {
		t.Errorf("got %+v, want the whole segment, with use 7", b)
	}
}

func TestSharedBlockWaitsForAllButItsTaker(t *testing.T) {
	var p Pool
	var a, b Timeline
	p.Put(take(&p, &a, 2*mib), []Use{{&a, 1}, {&b, 1}})
	if p.Sweep(); p.Take(&a, 2*mib) != nil || p.Take(&b, 2*mib) != nil || p.Trim() != nil {
		t.Fatal("a block was given out while two timelines use it")
	}
	a.Completed.Store(1)
	if p.Sweep(); p.Take(&a, 2*mib) != nil || p.Take(&b, 2*mib) == nil {
		t.Error("the block did not go to the one timeline that still uses it")
	}
}

func TestRandomTraffic(t *testing.T) {
	var (
		p       Pool
		lines   [3]Timeline
		numbers [3]uint64
		live    []*Block
	)
	random := rand.New(rand.NewPCG(1, 2))
	free := func(i int) {
		b := live[i]
		live = slices.Delete(live, i, i+1)
		uses := []Use{b.Inherited}
		for range random.IntN(3) {
			l := random.IntN(3)
			numbers[l]++
			uses = append(uses, Use{&lines[l], numbers[l]})
		}
		s := b.Memory.(*segment)
		for u := b.Offset / unit; u < (b.Offset+b.Size)/unit; u++ {
			s.taken[u], s.uses[u] = false, uses
		}
		p.Put(b, uses)
	}

	for range 2000 {
		switch l, action := random.IntN(3), random.IntN(20); {
		case action == 0:
			lines[l].Completed.Store(numbers[l])
			p.Sweep()
		case action < 10 && len(live) > 0:
			free(random.IntN(len(live)))
		default:
			size := 1 + random.IntN(1<<(10+random.IntN(13)))
			b := take(&p, &lines[l], size)
			if b.Size != BlockSize(size) || b.Offset%unit != 0 {
				t.Fatalf("got %d bytes at %d for a request of %d", b.Size, b.Offset, size)
			}
			checkUnused(t, b, &lines[l])
			live = append(live, b)
		}
	}

	for len(live) > 0 {
		free(0)
	}
	for l := range lines {
		lines[l].Completed.Store(numbers[l])
	}
	p.Sweep()
	if trimmed := p.Trim(); uint64(len(trimmed)) != p.serial || !p.idle.empty() || len(p.holders) > 0 {
		t.Errorf("%d of %d segments merged back together", len(trimmed), p.serial)
	}
}

// checkUnused marks a block as taken, and checks that it was free and that it
// declares whatever still uses it.
func checkUnused(t *testing.T, b *Block, taker *Timeline) {
	t.Helper()
	s := b.Memory.(*segment)
	for i := b.Offset / unit; i < (b.Offset+b.Size)/unit; i++ {
		if s.taken[i] {
			t.Fatalf("unit %d is in two blocks", i)
		}
		s.taken[i] = true
		for _, u := range s.uses[i] {
			if !u.Complete() && (u.Timeline != taker || b.Inherited.Timeline != taker || u.Number > b.Inherited.Number) {
				t.Fatalf("unit %d is still in use by submission %d", i, u.Number)
			}
		}
	}
}
