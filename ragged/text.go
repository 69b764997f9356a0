package ragged

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/try"
)

// Parse reads a tensor in k2's text form, such as "[ [ 1 2 ] [ ] [ 3 ] ]". Commas
// count as spaces. The deepest bracket gives the number of axes, which is at least two.
func Parse[T array.Ordered](q *device.Queue, text string) (*Tensor[T], error) {
	return makeTensor(q, func(w *task) ([]*layer, *array.Array[T]) {
		var values []T
		splits := parse(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }, func(word string) error {
			v, err := parseValue[T](word)
			values = append(values, v)
			return err
		})
		return w.uploadAll(splits), try.Get(array.From(q, values))
	})
}

// ParseShape is [Parse] with an x for each element, and no commas: "[ [ x x ] [ ] ]".
func ParseShape(q *device.Queue, text string) (*Shape, error) {
	return makeShape(q, func(w *task) []*layer {
		return w.uploadAll(parse(text, unicode.IsSpace, func(word string) error {
			if word != "x" {
				return fmt.Errorf("found %.40q, and a shape has only brackets, spaces and x", word)
			}
			return nil
		}))
	})
}

// A parser gathers row splits from brackets and elements.
type parser struct {
	text   string
	open   []int     // where each unclosed bracket is
	counts []int     // of the items so far on each axis
	splits [][]int32 // for each axis; those of axis 0 are the outermost brackets'
	filled bool      // an element has fixed the depth
}

func parse(text string, isSpace func(rune) bool, element func(word string) error) [][]int32 {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		try.Fail("the text is UTF-16; save it as UTF-8")
	}
	p := parser{text: strings.TrimPrefix(text, "\ufeff")}
	endsWord := func(r rune) bool { return r == '[' || r == ']' || isSpace(r) }
	for at := 0; at < len(p.text); {
		r, length := utf8.DecodeRuneInString(p.text[at:])
		if !endsWord(r) {
			if length = strings.IndexFunc(p.text[at:], endsWord); length < 0 {
				length = len(p.text) - at
			}
		}
		switch word := p.text[at : at+length]; {
		case isSpace(r):
		case len(p.open) == 0 && p.splits != nil:
			p.fail(at, "found %.40q after the outermost list has closed", word)
		case r == '[':
			p.enter(at)
		case len(p.open) == 0:
			p.fail(at, "found %.40q, and the text must start with [", word)
		case r == ']':
			p.leave()
		default:
			if err := element(word); err != nil {
				p.fail(at, "%w", err)
			}
			p.element(at)
		}
		at += length
	}
	return p.finish()
}

func (p *parser) enter(at int) {
	depth := len(p.open)
	if depth == len(p.splits) {
		if p.filled {
			p.fail(at, "this list is %d brackets deep, and earlier elements are only %d", depth+1, depth)
		}
		p.counts, p.splits = append(p.counts, 0), append(p.splits, []int32{0})
	}
	if depth > 0 {
		p.counts[depth-1]++
	}
	p.open = append(p.open, at)
}

func (p *parser) leave() {
	axis := len(p.open) - 1
	p.open, p.splits[axis] = p.open[:axis], append(p.splits[axis], int32(try.Countable(p.counts[axis])))
}

func (p *parser) element(at int) {
	depth := len(p.open)
	if want := max(len(p.splits), 2); depth != want {
		p.fail(at, "this element is at depth %d, and all must be at the deepest, %d", depth, want)
	}
	p.counts[depth-1]++
	p.filled = true
}

func (p *parser) finish() [][]int32 {
	switch {
	case len(p.open) > 0:
		p.fail(p.open[len(p.open)-1], "this [ is never closed")
	case p.splits == nil:
		try.Fail("the text is empty; with no rows, write [ ]")
	case len(p.splits) == 1:
		return [][]int32{{0}}
	}
	return p.splits[1:]
}

func (p *parser) fail(at int, format string, args ...any) {
	before := p.text[:at]
	line, column := 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	try.Fail("line %d, column %d: %w", line, column, fmt.Errorf(format, args...))
}

// Text waits for the tensor, and returns it in the form that [Parse] reads.
func (t *Tensor[T]) Text() (text string, err error) {
	err = try.Perform(nil, func(*task) {
		values := try.Get(t.Values().ToSlice())
		text = t.shape.format(func(text []byte, i int) []byte { return appendValue(text, values[i]) })
	})
	return text, err
}

// Text waits for the shape, and returns it in the form that [ParseShape] reads.
func (s *Shape) Text() (text string, err error) {
	err = try.Perform(nil, func(*task) { text = s.format(func(text []byte, _ int) []byte { return append(text, 'x') }) })
	return text, err
}

// String is [Tensor.Text], or else the error's text.
func (t *Tensor[T]) String() string { return textOrError(t.Text()) }

// String is [Shape.Text], or else the error's text.
func (s *Shape) String() string { return textOrError(s.Text()) }

func textOrError(text string, err error) string {
	if err != nil {
		return err.Error()
	}
	return text
}

func (s *Shape) format(element func(text []byte, i int) []byte) string {
	splits := s.download()
	var list func(text []byte, axis, begin, end int) []byte
	list = func(text []byte, axis, begin, end int) []byte {
		text = append(text, "[ "...)
		for i := begin; i < end; i++ {
			if axis == len(splits) {
				text = element(text, i)
			} else {
				text = list(text, axis+1, int(splits[axis][i]), int(splits[axis][i+1]))
			}
			text = append(text, ' ')
		}
		return append(text, ']')
	}
	return string(list(nil, 0, 0, len(splits[0])-1))
}
