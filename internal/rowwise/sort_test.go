//go:build thorough

package rowwise

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

func sortAll[E, I any](s Sort) (keys []E, indexes []I, err error) {
	keys, indexes = make([]E, s.Rows.Elements), make([]I, s.Rows.Elements)
	return keys, indexes, s.Run(addressOf(keys), addressOf(indexes), addressOf(make([]uint64, s.ScratchBytes()/8)))
}

func lower(t *testing.T, setting *int, to int) {
	before := *setting
	*setting = to
	t.Cleanup(func() { *setting = before })
}

// checkSorts compares every choice of outputs with the standard library's stable sort.
func checkSorts[E any](t *testing.T, r rows.Rows, value func(*rand.Rand) E, compare func(x, y E) int, order Sort) {
	t.Helper()
	data := draw(r.Elements, value)
	var (
		wantKeys []E
		want32   []int32
		want64   []int64
	)
	for row := range r.Count {
		var positions []int
		for i := r.Start(row); i < r.Start(row+1); i++ {
			positions = append(positions, i)
		}
		slices.SortFunc(positions, func(i, j int) int {
			if order.Descending {
				return cmp.Or(compare(data[j], data[i]), i-j)
			}
			return cmp.Or(compare(data[i], data[j]), i-j)
		})
		for _, i := range positions {
			if wantKeys = append(wantKeys, data[i]); r.Kind == rows.Even {
				i -= r.Start(row)
			}
			want32, want64 = append(want32, int32(i)), append(want64, int64(i))
		}
	}
	for _, order.IndexType = range []dtype.Type{dtype.Invalid, dtype.Int32, dtype.Int64} {
		for _, order.WantsKeys = range []bool{true, false} {
			order.Sequence = sequenceOf(data, r, order.IndexType != dtype.Int32)
			keys, indexes, err := sortAll[E, int64](order)
			must(t, err)
			context := []any{dtype.For[E](), r.Sizes, order.IndexType, order.WantsKeys}
			if order.WantsKeys {
				expect(t, keys, wantKeys, context...)
			}
			switch order.IndexType {
			case dtype.Int32:
				expect(t, sliceAt[int32](addressOf(indexes), len(data)), want32, context...)
			case dtype.Int64:
				expect(t, indexes, want64, context...)
			}
		}
	}
}

func nanLast[F float32 | float64](x, y F) int { return cmp.Compare(-y, -x) }

// awkward draws floats with many ties, among them those that differ in their bits.
func awkward(r *rand.Rand) float32 {
	special := []uint32{0, 1 << 31, 1, 1<<31 | 1, 0x7f800000, 0xff800000, 0x7f800001, 0xffc00001, 0x7fffffff, 0xffffffff, 0x3f800000}
	if r.IntN(4) == 0 {
		return math.Float32frombits(special[r.IntN(len(special))])
	}
	return float32(r.NormFloat64())
}

func byLastDigit(x, y int16) int { return cmp.Compare(x%10, y%10) }

func anyInt16(r *rand.Rand) int16 { return int16(r.Uint32()) }

func TestSortsOfEveryKindOfRows(t *testing.T) {
	lower(t, &grain, 200)
	less := formula.Binary(func(x, y int16) bool { return byLastDigit(x, y) < 0 })
	for i, r := range []rows.Rows{
		even(1, 1), even(300, 2), even(9, fewKeys), even(9, fewKeys+1), even(1, 2*grain), even(1, 2*grain+1), even(1, 5000), even(3, 2500),
		ragged(0, 1, 0), ragged(draw(2000, pareto)...), ragged(slices.Concat([]int{0, 3, 4000}, make([]int, 3*grain), []int{900, 0})...),
	} {
		useCores(t, 1+i%4)
		for _, descending := range []bool{false, true} {
			checkSorts(t, r, awkward, nanLast, Sort{Descending: descending})
			checkSorts(t, r, anyInt16, byLastDigit, Sort{Less: less, Descending: descending})
		}
	}
}

func TestSortsOfEveryKindOfKey(t *testing.T) {
	lower(t, &grain, 500)
	for _, narrow := range []int{narrowRow, 1} {
		lower(t, &narrowRow, narrow)
		for _, r := range []rows.Rows{even(1, 6000), even(8, 700)} {
			order := Sort{Descending: narrow == 1}
			checkSorts(t, r, func(r *rand.Rand) int8 { return int8(r.Uint32()) }, cmp.Compare, order)
			checkSorts(t, r, anyInt16, cmp.Compare, order)
			checkSorts(t, r, func(*rand.Rand) uint32 { return 7 }, cmp.Compare, order)
			checkSorts(t, r, func(r *rand.Rand) int32 { return r.Int32N(1<<20) - 99 }, cmp.Compare, order)
			checkSorts(t, r, func(r *rand.Rand) uint64 { return r.Uint64() >> r.IntN(64) }, cmp.Compare, order)
			checkSorts(t, r, func(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }, cmp.Compare, order)
			checkSorts(t, r, func(r *rand.Rand) float64 { return float64(awkward(r)) }, nanLast, order)
		}
	}
}

func TestEvenlySpreadKeysGetANarrowerFirstDigit(t *testing.T) {
	useCores(t, 1)
	data := draw(1<<20, (*rand.Rand).Uint32)
	keys, _, err := sortAll[uint32, int32](Sort{Sequence: sequenceOf(data, even(1, len(data)), true), WantsKeys: true})
	must(t, err)
	slices.Sort(data)
	expect(t, keys, data)
}

func TestTiesKeepTheirOrderAcrossSections(t *testing.T) {
	useCores(t, 3)
	r := ragged(9, 2*sectionLen, 0, 30)
	data := draw(r.Elements, awkward)
	keys, _, err := sortAll[float32, int32](Sort{Sequence: sequenceOf(data, r, false), WantsKeys: true})
	must(t, err)
	for row := range r.Count {
		slices.SortStableFunc(data[r.Start(row):r.Start(row+1)], nanLast)
	}
	expect(t, keys, data)
}

func TestAComparatorThatIsNoOrderLosesNothing(t *testing.T) {
	lower(t, &grain, 200)
	useCores(t, 3)
	data := draw(9000, (*rand.Rand).Int32)
	for _, less := range []func(x, y int32) bool{
		func(x, y int32) bool { return (x*31+y)*-1640531527>>13&1 == 0 },
		func(_, _ int32) bool { return true },
	} {
		keys, indexes, err := sortAll[int32, int32](Sort{Sequence: sequenceOf(data, even(1, len(data)), true), Less: formula.Binary(less), WantsKeys: true, IndexType: dtype.Int32})
		must(t, err)
		seen := make([]bool, len(data))
		for i, index := range indexes {
			if seen[index] || keys[i] != data[index] {
				t.Fatalf("element %d is %d from index %d, which is wrong or repeated", i, keys[i], index)
			}
			seen[index] = true
		}
	}
}
