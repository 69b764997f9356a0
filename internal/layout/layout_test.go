package layout

import (
	"slices"
	"testing"
)

func TestBroadcast(t *testing.T) {
	for _, c := range []struct {
		x, y Shape
		want string
	}{
		{nil, nil, "()"},
		{nil, Shape{2}, "(2)"},
		{Shape{8, 1, 6, 1}, Shape{7, 1, 5}, "(8, 7, 6, 5)"},
		{Shape{1, 1}, Shape{3}, "(1, 3)"},
		{Shape{1, 0}, Shape{3, 1}, "(3, 0)"},
		{Shape{0}, Shape{2}, "refused"},
		{Shape{2, 1}, Shape{8, 4, 3}, "refused"},
		{Shape{1 << 40, 1}, Shape{1 << 40}, "refused"},
	} {
		for _, pair := range [][2]Shape{{c.x, c.y}, {c.y, c.x}} {
			if got := outcome(Broadcast(pair[0], pair[1])); got != c.want {
				t.Errorf("broadcasting %v: %s, want %s", pair, got, c.want)
			}
		}
	}
}

func outcome(s Shape, err error) string {
	if err != nil {
		return "refused"
	}
	return s.String()
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		from, given Shape
		want        string
	}{
		{Shape{2, 6}, Shape{-1}, "(12)"},
		{Shape{2, 6}, Shape{2, -1, 3}, "(2, 2, 3)"},
		{Shape{1}, nil, "()"},
		{Shape{0, 6}, Shape{-1, 3}, "(0, 3)"},
		{Shape{0, 6}, Shape{0, -1}, "refused"},
		{Shape{2, 6}, Shape{5, -1}, "refused"},
		{Shape{2, 6}, Shape{-1, -1}, "refused"},
		{Shape{2, 6}, Shape{-2, -6}, "refused"},
		{Shape{0}, Shape{1 << 32, 1 << 32}, "refused"}, // whose product wraps to 0
	} {
		if got := outcome(c.from.Resolve(c.given)); got != c.want {
			t.Errorf("%v as %v: %s, want %s", c.from, c.given, got, c.want)
		}
	}
}

func TestReshapeViewsWhereNumPyDoes(t *testing.T) {
	for _, c := range []struct {
		index  string
		order  []int
		shape  Shape
		isView bool
	}{
		{":", []int{0, 1, 2}, Shape{4, 6}, true},
		{":, :, ::2", []int{0, 1, 2}, Shape{12}, true},
		{":, :, :2", []int{0, 1, 2}, Shape{12}, false},
		{":, :, :2", []int{0, 1, 2}, Shape{6, 2}, true},
		{":, :, :2", []int{0, 1, 2}, Shape{3, 2, 1, 2}, true},
		{":, :, :2", []int{0, 1, 2}, Shape{2, 6}, false},
		{"::-1, ::-1, ::-1", []int{0, 1, 2}, Shape{24}, true},
		{"::-1", []int{0, 1, 2}, Shape{24}, false},
		{"::-1", []int{0, 1, 2}, Shape{2, 2, 6}, true},
		{":", []int{2, 0, 1}, Shape{4, 6}, true},
		{":", []int{2, 0, 1}, Shape{2, 2, 6}, true},
		{":", []int{2, 0, 1}, Shape{8, 3}, false},
		{":, 1:2", []int{1, 0, 2}, Shape{2, 4}, true},
		{":, 1:2", []int{0, 1, 2}, Shape{8}, false},
	} {
		l, err := sliced(t, c.index).Transpose(c.order)
		if err != nil {
			t.Fatal(err)
		}
		if reshaped, ok := l.Reshape(c.shape); ok != c.isView || ok && !slices.Equal(places(reshaped), places(l)) {
			t.Errorf("%+v: got %+v, %v", c, reshaped, ok)
		}
	}
}

func TestIsContiguous(t *testing.T) {
	for index, want := range map[string]bool{
		"1": true, "0, 1:": true, "1:, None": true, "::-2, 0": true, ":, :0, ::2": true, "0, 0, 0": true,
		":, 1": false, "::-1": false, "..., 1:": false, "0, 0, ::2": false,
	} {
		if got := sliced(t, index).IsContiguous(); got != want {
			t.Errorf("[%s] is contiguous: %v", index, got)
		}
	}
}

func TestMayOverlap(t *testing.T) {
	for _, c := range []struct {
		x, y string
		want bool
	}{
		{"0", "1", false},
		{"0, ::-1", "1, ::-1, ::-1", false},
		{"0, 0, :2", "0, 0, 1:", true},
		{"0, 0, 1::-1", "0, 0, 0", true},
		{"::-1", "0, 1, 1", true},
	} {
		if x, y := sliced(t, c.x), sliced(t, c.y); MayOverlap(x, y) != c.want || MayOverlap(y, x) != c.want {
			t.Errorf("[%s] and [%s] may overlap: want %v", c.x, c.y, c.want)
		}
	}
}
