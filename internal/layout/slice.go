package layout

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Slice applies an index written as NumPy's is between its brackets. Each ? in
// it stands for the next of the values.
func (l Layout) Slice(index string, values []int) (Layout, error) {
	s := slicer{from: l, values: values, to: Layout{Offset: l.Offset}}
	err := s.slice(index)
	if err == nil {
		err = s.to.Shape.Check()
	}
	if err != nil {
		return Layout{}, OfKind(ErrIndex, fmt.Errorf("index [%s] of shape %v: %w", index, l.Shape, err))
	}
	if s.to.Shape.Size() == 0 {
		s.to.Offset = 0 // the place of its first element may lie outside the memory
	}
	return s.to, nil
}

type slicer struct {
	from, to Layout
	axis     int // the next of from's
	values   []int
}

func (s *slicer) slice(index string) error {
	if holes := strings.Count(index, "?"); holes != len(s.values) {
		return fmt.Errorf("it has %d of ?, but %d values were given", holes, len(s.values))
	}
	if strings.ContainsAny(index, "[]") {
		return errors.New("it has brackets; leave out the outer ones, and use Take or Put for a list of indexes")
	}
	var items []string
	if index = strings.TrimSpace(index); index != "" {
		items = strings.Split(strings.TrimSuffix(index, ","), ",")
	}
	unnamed, ellipses := len(s.from.Shape), 0
	for i, item := range items {
		switch items[i] = strings.TrimSpace(item); items[i] {
		case "None":
		case "...":
			ellipses++
		default:
			unnamed--
		}
	}
	switch {
	case unnamed < 0:
		return errors.New("it has too many axes")
	case ellipses > 1:
		return errors.New("it has more than one ellipsis")
	}
	for _, item := range items {
		if err := s.item(item, unnamed); err != nil {
			return err
		}
	}
	s.keep(len(s.from.Shape) - s.axis)
	return nil
}

func (s *slicer) item(item string, unnamed int) error {
	switch {
	case item == "None":
		s.add(1, 0)
	case item == "...":
		s.keep(unnamed)
	case strings.Contains(item, ":"):
		return s.span(item)
	default:
		i, err := s.number(item)
		if err != nil {
			return err
		}
		n := s.from.Shape[s.axis]
		if i < -n || i >= n {
			return fmt.Errorf("%d is out of range for axis %d", i, s.axis)
		}
		s.to.Offset += (i + n) % n * s.from.Strides[s.axis]
		s.axis++
	}
	return nil
}

// span takes start:stop:step of the next axis. As in Python, bounds past the ends are clamped.
func (s *slicer) span(item string) error {
	var numbers [3]int
	var given [3]bool
	for i, text := range strings.SplitN(item, ":", len(numbers)) {
		if text = strings.TrimSpace(text); text != "" && text != "None" {
			var err error
			if numbers[i], err = s.number(text); err != nil {
				return err
			}
			given[i] = true
		}
	}
	step, n, stride := 1, s.from.Shape[s.axis], s.from.Strides[s.axis]
	if given[2] {
		step = max(numbers[2], -math.MaxInt)
	}
	if step == 0 {
		return errors.New("a step cannot be zero")
	}
	bounds, direction := [2]int{0, n}, 1
	if step < 0 {
		bounds, direction = [2]int{n - 1, -1}, -1
	}
	lowest, highest := min(bounds[0], bounds[1]), max(bounds[0], bounds[1])
	for i, bound := range numbers[:2] {
		if bound < 0 {
			bound += n
		}
		if given[i] {
			bounds[i] = min(max(bound, lowest), highest)
		}
	}
	length := 0
	if distance := (bounds[1] - bounds[0]) * direction; distance > 0 {
		length = (distance-1)/(step*direction) + 1
		s.to.Offset += bounds[0] * stride
	}
	if length > 1 {
		stride *= step
	}
	s.add(length, stride)
	s.axis++
	return nil
}

func (s *slicer) number(text string) (int, error) {
	if text == "?" || text == "-?" {
		n := s.values[0]
		if s.values = s.values[1:]; text == "-?" {
			n = -n
		}
		return n, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not an integer or ?; an item is i, start:stop:step, None or an ellipsis", text)
	}
	return n, nil
}

func (s *slicer) keep(axes int) {
	for range axes {
		s.add(s.from.Shape[s.axis], s.from.Strides[s.axis])
		s.axis++
	}
}

func (s *slicer) add(length, stride int) {
	s.to.Shape, s.to.Strides = append(s.to.Shape, length), append(s.to.Strides, stride)
}
