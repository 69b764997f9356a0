package layout

import (
	"slices"
	"strings"
	"testing"
)

// cube is np.arange(24).reshape(2, 3, 4). NumPy gave the expected values here.
var cube = Contiguous(Shape{2, 3, 4})

// places returns where each element lies, in row-major order.
func places(l Layout) (all []int) {
	if len(l.Shape) == 0 {
		return []int{l.Offset}
	}
	for i := range l.Shape[0] {
		all = append(all, places(Layout{l.Shape[1:], l.Strides[1:], l.Offset + i*l.Strides[0]})...)
	}
	return all
}

func sliced(t *testing.T, index string, values ...int) Layout {
	t.Helper()
	l, err := cube.Slice(index, values)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestSlice(t *testing.T) {
	for _, c := range []struct {
		index  string
		shape  Shape
		places []int
	}{
		{"", Shape{2, 3, 4}, places(cube)},
		{"...", Shape{2, 3, 4}, places(cube)},
		{"1", Shape{3, 4}, []int{12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}},
		{"-1, -3", Shape{4}, []int{12, 13, 14, 15}},
		{"1, 2, 3", Shape{}, []int{23}},
		{":, 1", Shape{2, 4}, []int{4, 5, 6, 7, 16, 17, 18, 19}},
		{"..., 0", Shape{2, 3}, []int{0, 4, 8, 12, 16, 20}},
		{"0, ..., 1", Shape{3}, []int{1, 5, 9}},
		{"..., 1, 2, 3", Shape{}, []int{23}},
		{"None, 0, None, 1,", Shape{1, 1, 4}, []int{4, 5, 6, 7}},
		{":, None, 0, 0", Shape{2, 1}, []int{0, 12}},
		{"0, 0, 1:-1", Shape{2}, []int{1, 2}},
		{"0, 0, ::-1", Shape{4}, []int{3, 2, 1, 0}},
		{"0, 0, -2::-2", Shape{2}, []int{2, 0}},
		{"0, 0, 3:0:-2", Shape{2}, []int{3, 1}},
		{"0, 0, -9:9", Shape{4}, []int{0, 1, 2, 3}},
		{"0, 0, 9:-9:-1", Shape{4}, []int{3, 2, 1, 0}},
		{"0, 0, -9::-1", Shape{0}, nil},
		{"0, 0, 3:1", Shape{0}, nil},
		{"0, 0, :-0", Shape{0}, nil},
		{"0, 0, None:2:None", Shape{2}, []int{0, 1}},
		{"0, 0, ::9223372036854775807", Shape{1}, []int{0}},
		{"0, 0, ::-9223372036854775808", Shape{1}, []int{3}},
		{"::-1, ::2, 1::2", Shape{2, 2, 2}, []int{13, 15, 21, 23, 1, 3, 9, 11}},
		{"2:, :, 3", Shape{0, 3}, nil},
	} {
		if l := sliced(t, c.index); !slices.Equal(l.Shape, c.shape) || !slices.Equal(places(l), c.places) {
			t.Errorf("[%s] has shape %v and elements %v, want %v and %v", c.index, l.Shape, places(l), c.shape, c.places)
		}
	}
}

func TestSliceTakesValuesInOrder(t *testing.T) {
	if got, want := places(sliced(t, "?, -?, ?::?", 1, 2, 3, -2)), []int{19, 17}; !slices.Equal(got, want) {
		t.Errorf("elements %v, want %v", got, want)
	}
}

func TestEmptySliceStartsInItsMemory(t *testing.T) {
	if l, err := Contiguous(Shape{0, 5}).Slice(":, 3", nil); err != nil || l.Offset != 0 {
		t.Errorf("offset %d and error %v, want 0", l.Offset, err)
	}
}

func TestSliceRefuses(t *testing.T) {
	for index, reason := range map[string]string{
		"2":        "2 is out of range for axis 0",
		":, -4":    "-4 is out of range for axis 1",
		"0,0,0,0":  "too many axes",
		"..., ...": "more than one ellipsis",
		"::0":      "cannot be zero",
		"1:2:3:4":  `"3:4" is not an integer`,
		"0,,1":     `"" is not an integer`,
		"1.5":      `"1.5" is not an integer`,
		"[0]":      "leave out the outer ones",
		"0,[0,1]":  "use Take or Put",
		"?":        "0 values",

		strings.Repeat("None,", MaxRank): "more than the limit",
	} {
		if _, err := cube.Slice(index, nil); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("[%s] gave error %v, want %q", index, err, reason)
		}
	}
}

func FuzzSliceStaysInBounds(f *testing.F) {
	f.Add("?:, ..., ::?", 1, -3)
	f.Add("None, -?, ?:9:2", 2, -1<<63)
	f.Fuzz(func(t *testing.T, index string, first, second int) {
		l, err := cube.Slice(index, []int{first, second}[:min(strings.Count(index, "?"), 2)])
		if err != nil {
			return
		}
		if slices.ContainsFunc(append(places(l), l.Offset), func(at int) bool { return at < 0 || at >= 24 }) || l.Repeats() {
			t.Errorf("[%s] has elements %v", index, places(l))
		}
	})
}
