// Package layout is the arithmetic of shapes, strides and views, with NumPy's rules.
package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// MaxRank is the most axes that an array has.
const MaxRank = 32

// maxSize keeps the size of an array in bytes from overflowing.
const maxSize = math.MaxInt / 16

// A Shape is the length of each axis. Shapes are shared, and never change.
type Shape []int

func (s Shape) String() string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", ", ") + ")"
}

// Size returns the number of elements.
func (s Shape) Size() int {
	size := 1
	for _, n := range s {
		size *= n
	}
	return size
}

// Check returns an error if no array can have the shape.
func (s Shape) Check() error {
	if len(s) > MaxRank {
		return Errorf("%d axes are more than the limit of %d", len(s), MaxRank)
	}
	size := 1
	for _, n := range s {
		switch {
		case n < 0:
			return Errorf("shape %v has a negative length", s)
		case n > maxSize/size:
			return Errorf("shape %v has too many elements", s)
		}
		size *= max(n, 1)
	}
	return nil
}

// Axis returns an axis, given as NumPy allows: from the end if negative.
func (s Shape) Axis(axis int) (int, error) {
	if axis < -len(s) || axis >= len(s) {
		return 0, Errorf("axis %d is out of range for shape %v", axis, s)
	}
	return (axis + len(s)) % len(s), nil
}

// Broadcast returns the shape that both x and y stretch to.
func Broadcast(x, y Shape) (Shape, error) {
	switch {
	case y.stretchesTo(x):
		return x, nil
	case x.stretchesTo(y):
		return y, nil
	}
	both := slices.Repeat(Shape{1}, max(len(x), len(y)))
	copy(both[len(both)-len(x):], x)
	for i, n := range y {
		if n != 1 {
			both[len(both)-len(y)+i] = n
		}
	}
	if !x.stretchesTo(both) {
		return nil, Errorf("shapes %v and %v do not broadcast", x, y)
	}
	return both, both.Check()
}

// CheckBroadcast returns an error unless s stretches to the target.
func (s Shape) CheckBroadcast(target Shape) error {
	if !s.stretchesTo(target) {
		return Errorf("shape %v does not broadcast to %v", s, target)
	}
	return nil
}

func (s Shape) stretchesTo(target Shape) bool {
	if len(s) > len(target) {
		return false
	}
	for i, n := range s {
		if n != 1 && n != target[len(target)-len(s)+i] {
			return false
		}
	}
	return true
}

// A Layout says where each element lies. Offset and Strides count elements.
// Strides are shared, as shapes are.
type Layout struct {
	Shape   Shape
	Strides []int
	Offset  int
}

// vectorStrides saves every new vector an allocation.
var vectorStrides = []int{1}

// Contiguous returns the row-major layout of a shape.
func Contiguous(shape Shape) Layout {
	if len(shape) == 1 {
		return Layout{Shape: shape, Strides: vectorStrides}
	}
	strides, stride := make([]int, len(shape)), 1
	for axis, n := range slices.Backward(shape) {
		strides[axis] = stride
		stride *= max(n, 1)
	}
	return Layout{Shape: shape, Strides: strides}
}

// IsContiguous reports whether the elements lie in row-major order with no gaps.
func (l Layout) IsContiguous() bool {
	stride := 1
	for axis, n := range slices.Backward(l.Shape) {
		if n != 1 && l.Strides[axis] != stride {
			return l.Shape.Size() == 0
		}
		stride *= n
	}
	return true
}

// Repeats reports whether several indexes lead to one element.
func (l Layout) Repeats() bool {
	for axis, n := range l.Shape {
		if n > 1 && l.Strides[axis] == 0 {
			return l.Shape.Size() > 0
		}
	}
	return false
}

// Distinct returns the number of elements, less those that a stride of 0 repeats.
func (l Layout) Distinct() int {
	count := 1
	for axis, n := range l.Shape {
		if l.Strides[axis] != 0 {
			count *= n
		}
	}
	return count
}

// Same reports whether two layouts of one shape put every element in the same place.
func Same(x, y Layout) bool {
	for axis, n := range x.Shape {
		if n > 1 && x.Strides[axis] != y.Strides[axis] {
			return false
		}
	}
	return x.Offset == y.Offset
}

// MayOverlap reports whether the ranges that two layouts span intersect.
func MayOverlap(x, y Layout) bool {
	xFirst, xLast := x.Extent()
	yFirst, yLast := y.Extent()
	return xFirst <= yLast && yFirst <= xLast
}

// Extent returns the lowest and the highest index of a layout that is not empty.
func (l Layout) Extent() (first, last int) {
	first, last = l.Offset, l.Offset
	for axis, n := range l.Shape {
		span := (n - 1) * l.Strides[axis]
		first, last = first+min(span, 0), last+max(span, 0)
	}
	return first, last
}
