package primitive

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/tier"
)

// A row of 2^30 keys is too long to simulate, so the threshold comes down to meet it.
func TestRadixSortWithWideCounts(t *testing.T) {
	tier.Slow(t)
	defer func(counts, tags int) { narrowCounts, narrowTags = counts, tags }(narrowCounts, narrowTags)
	narrowCounts = 0
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const n = 7000
	keys, want, r := make([]uint32, n), make([]int64, n), rand.New(rand.NewPCG(1, 2))
	for i := range keys {
		keys[i], want[i] = r.Uint32()&0x81818181, int64(i)
	}
	slices.SortStableFunc(want, func(i, j int64) int { return cmp.Compare(keys[i], keys[j]) })

	for i, filter := range []string{"sim32", "sim64", "sim32", "sim64"} {
		if i == 2 {
			narrowTags = 0
		}
		q, err := catalog.Default.Open(filter)
		must(err)
		operand := func(t dtype.Type) Operand {
			b, err := q.Alloc(n * t.Size())
			must(err)
			return Operand{Buffer: b, Type: t, Layout: layout.Contiguous(layout.Shape{n})}
		}
		in, out := operand(dtype.Uint32), operand(dtype.Int64)
		bytes, err := binary.Append(nil, binary.LittleEndian, keys)
		must(cmp.Or(err, q.Write(in.Buffer, 0, bytes)))
		must(Sort(q, sequenceOf(in), Rows{Count: 1, Length: n}, Order{}, Operand{}, out))
		bytes, got := make([]byte, 8*n), make([]int64, n)
		must(q.Read(bytes, out.Buffer, 0))
		_, err = binary.Decode(bytes, binary.LittleEndian, got)
		if must(cmp.Or(err, q.Close())); !slices.Equal(got, want) {
			t.Errorf("%s gave the wrong order", filter)
		}
	}
}
