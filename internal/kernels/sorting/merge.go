package sorting

import (
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// A comparator reports whether its first key sorts strictly before its second.
// One that is not a consistent order gives a wrong result, and harms nothing.
type comparator[W any] = func(W, W) bool

// divide returns how many of the first n keys of a stable merge come from the
// left run. crosses compares the right run's key at j with the left's at i.
func divide[N int | int32](n, left, right N, crosses func(i, j N) bool) N {
	least := max(n-right, 0)
	return least + rows.Search(min(n, left)-least, func(i N) bool { return crosses(least+i, n-1-least-i) })
}

// A bench is a block's keys and tags in shared memory. A thread works on Items
// neighbours, an odd number, which spreads a warp over the memory's banks.
type bench[W rows.Word] struct {
	Load
	t    simt.Thread
	keys []W
	tags []uint32
}

func newBench[W rows.Word](t simt.Thread, size Load) bench[W] {
	// A merge reads ahead of the keys that it uses.
	room := (Digits+1)*size.Items + 1
	b := bench[W]{size, t, simt.Shared[W](t, room), simt.Shared[uint32](t, room*size.Tags)}
	if t.Index() <= size.Items {
		b.put(int32(Digits*size.Items+t.Index()), item[W]{})
	}
	return b
}

// An item is a key, and its tag if there are tags.
type item[W any] struct {
	key W
	tag uint32
}

func (b bench[W]) get(at int32) (it item[W]) {
	if it.key = b.keys[at]; b.Tags > 0 {
		it.tag = b.tags[at]
	}
	return it
}

func (b bench[W]) put(at int32, it item[W]) {
	if b.keys[at] = it.key; b.Tags > 0 {
		b.tags[at] = it.tag
	}
}

// fill sets the first count items, and pads the rest. A barrier must follow.
func (b bench[W]) fill(count int32, read func(int32) item[W]) {
	var held [MaxItems]item[W]
	for i := range b.Items {
		held[i] = read(min(int32(i*Digits+b.t.Index()), count-1))
	}
	for i := range b.Items {
		b.put(int32(i*Digits+b.t.Index()), held[i])
	}
}

// drain passes on the first count items.
func (b bench[W]) drain(count int32, write func(int32, item[W])) {
	for i := range b.Items {
		if at := int32(i*Digits + b.t.Index()); at < count {
			write(at, b.get(at))
		}
	}
}

// merge makes one sorted run of two that meet at middle. Threads whose own
// items lie outside them only wait. It starts after a barrier, and ends with one,
// and calls between where shared memory may be written.
func (b bench[W]) merge(less comparator[W], start, middle, end int32, between func()) {
	own := int32(b.t.Index() * b.Items)
	from := max(own, start)
	count := min(own+int32(b.Items), end) - from
	if start == middle || middle == end {
		count = 0
	}
	var merged [MaxItems]item[W]
	if count > 0 {
		left := start + divide(from-start, middle-start, end-middle, func(i, j int32) bool { return less(b.keys[middle+j], b.keys[start+i]) })
		right := middle + from - left
		x, y := b.keys[left], b.keys[right]
		for i := range b.Items {
			merged[i].key = x
			taken := left
			if right < end && (left >= middle || less(y, x)) {
				merged[i].key, taken = y, right
				right++
				y = b.keys[right]
			} else {
				left++
				x = b.keys[left]
			}
			if b.Tags > 0 {
				merged[i].tag = b.tags[taken]
			}
		}
	}
	b.t.Sync()
	between()
	if count > 0 {
		for i := range b.Items {
			if int32(i) < count {
				b.put(from+int32(i), merged[i])
			}
		}
	}
	b.t.Sync()
}
