package language

import "iter"

func divide(x, y int) (quotient, remainder int, ok bool) {
	if y == 0 {
		return
	}
	quotient = x / y
	if remainder = x % y; remainder == 0 {
		return quotient, -1, true
	}
	return remainder, quotient, true // the results trade places
}

func weigh(scale int, values ...int) int {
	if len(values) > 0 {
		values[0] *= scale
	}
	return total(values)
}

func three(x int) (int, int, int) { return x, x + 1, x + 2 }

func forward(x int) (_ int, _ int, last int) { return three(x * 2) }

func escapingResult(x int) (result int, pointer *int) { return x, &result }

func functions(x, y int, see observer) {
	q, r, ok := divide(x, y)
	_, r2, _ := divide(y, x)
	see(q, r, flags(ok), r2)
	see(forward(x))

	spread := []int{x, y}
	see(weigh(2), weigh(2, x), weigh(2, x, y, 3), weigh(three(y)), weigh(5, spread...))
	see(spread...)

	var a, b, c = three(y)
	a, _, c = three(a + c)
	_, result := escapingResult(x)
	see(a, b, c, *result)
}

func twice(f func(int) int) func(int) int { return func(v int) int { return f(f(v)) } }

func counter(step int) (next func() int, reset func()) {
	n := 0
	return func() int { n += step; return n }, func() { n = 0 }
}

func negate(v int) int { return -v }

func closures(x, y int, see observer) {
	sum := 0
	add := func(v int) int { sum += v; return sum }
	add(x)
	sum *= 2
	see(add(y), twice(add)(1), twice(twice(func(v int) int { return v*x + 1 }))(y), twice(negate)(x))

	first, reset := counter(x)
	second, _ := counter(y)
	see(first(), second(), first())
	reset()
	see(first(), second())

	for i := 0; i < 8; i++ {
		skip := func() { i += x }
		if i%2 == y%2 {
			skip()
		}
		see(i)
	}

	see(func(limit int) (found int) {
		note := func(v int) { found = v }
		for i := range limit {
			if note(i); i*i > x {
				return
			}
		}
		return -1
	}(y))

	type transform func(int) int
	named := transform(negate)
	see(named(x))
}

func (p point) dot(q point) int32 { return p.x*q.x + p.y*q.y }

func (p *point) move(by int32) { p.x += by }

func (p point) moved(by int32) point {
	p.move(by)
	return p
}

func (l *link) length() (n int) {
	for ; l != nil; l = l.next {
		n++
	}
	return n
}

type (
	celsius float32
	triple  [3]int
	window  []int
	mapping func(int) int
	handle  struct{ *point }
	toPoint = *point
	cursor  struct{ at toPoint }
)

func (c celsius) fahrenheit() float32 { return float32(c*1.75) + 32 }
func (t *triple) rotate()             { t[0], t[1], t[2] = t[1], t[2], t[0] }
func (w window) last() *int           { return &w[len(w)-1] }
func (m mapping) at(v int) int        { return m(v) }

func methods(x, y int, see observer) {
	p := point{int32(x), int32(y)}
	p.move(1)
	pointer := &p
	see(int(pointer.dot(p.moved(2))), int(p.x))

	// A method value copies a value receiver, and shares a pointer one.
	dot, move := p.dot, p.move
	move(10)
	see(int(dot(point{1, 0})), int(p.x))

	(*point).move(&p, 100)
	see(int(point.dot(p, p)), int((*point).dot(&p, point{0, 1})))

	m, h := newMixed(x, y), handle{&p}
	m.move(3)
	h.move(4)
	cursor{&p}.at.move(6)
	handle.move(h, 5)
	see(int(m.dot(p)), int(h.dot(m.point)), int(mixed.dot(m, p)))

	t := [2]triple{{1, 2, 3}, {4, 5, 6}}
	t[x%2].rotate()
	*window(t[y%2][:]).last() += 10
	var empty *link
	see(total(t[0][:]), total(t[1][:]), bitsOf(celsius(x).fahrenheit()), mapping(negate).at(y), empty.length())
}

type stack[T any] struct {
	items [4]T
	n     int
}

func (s *stack[T]) push(v T) { s.items[s.n], s.n = v, s.n+1 }

func (s *stack[E]) pop() E {
	s.n--
	return s.items[s.n]
}

func (s stack[_]) size() int { return s.n }

type pair[A, B any] struct {
	first  A
	second B
}

type couple[T any] = pair[T, T]

func (p pair[A, B]) swapped() pair[B, A] { return pair[B, A]{p.second, p.first} }

func norm[V interface{ dot(point) int32 }](v V) int { return int(v.dot(point{2, 3})) }

func nudged[T any, P interface {
	*T
	move(int32)
}](v T) T {
	P(&v).move(1)
	return v
}

func fold[S ~[]E, E, R any](values S, result R, f func(R, E) R) R {
	for _, v := range values {
		result = f(result, v)
	}
	return result
}

func plus[T integer | float](x, y T) T { return x + y }

func tenth[T integer | float]() T { return T(25) / 10 }

func tagged[T comparable](x, y T) bool {
	type local struct {
		value T
		tag   int8
	}
	return local{x, 1} == local{y, 1}
}

func ends[A ~[3]int](a A) int {
	a[len(a)-1]++
	return a[0] + a[2]
}

func generics(x, y int, see observer) {
	var points stack[point]
	var nested stack[couple[int8]]
	for i := range x%4 + 1 {
		points.push(point{int32(i), int32(y)})
		nested.push(couple[int8]{int8(i), int8(-y)}.swapped())
	}
	pop, size := nested.pop, stack[point].size
	see(int(points.pop().x), int(pop().first), size(points), nested.size())

	p := point{int32(x), int32(y)}
	see(norm(p), norm(&p), norm(newMixed(x, y)), norm(handle{&p}), int(nudged(p).x), int(nudged(newMixed(x, y)).x))

	see(fold(window{x, y, 3}, 0, plus), int(fold([]int8{100, int8(x * 9)}, 0, plus[int8])))
	see(tenth[int](), bitsOf(tenth[float32]()), bitsOf(tenth[celsius]()), flags(tagged(x, y), tagged(p, point{1, 1})))
	see(ends(triple{x, 0, y}), bitsOf(pair[bool, float32]{true, float32(x)}.swapped().first))
}

// countdown shows its last step, which must come before any jump out of the loop over it.
func countdown(n int, see observer) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n > 0 && yield(n) {
			n--
		}
		see(-n)
	}
}

func numbered[T any](values iter.Seq[T]) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		i := 0
		for v := range values {
			if !yield(i, v) {
				return
			}
			i++
		}
	}
}

func (t triple) all(yield func(int) bool) { _ = yield(t[0]) && yield(t[1]) && yield(t[2]) }

func thrice(yield func() bool) { _ = yield() && yield() && yield() }

func factors(product int, see observer) (a, b int) {
	for a = range countdown(4, see) {
		for candidate := range countdown(a, see) {
			if b = candidate; a*b == product {
				return
			}
			if a*b == product+7 {
				return -b, -a
			}
		}
	}
	return 0, 0
}

// adjusted has its iterator change the result after the return statement has set it.
func adjusted(x int) (result int) {
	for range func(yield func() bool) { yield(); result++ } {
		return x
	}
	return -1
}

func iterators(x, y int, see observer) {
	for i, v := range numbered(countdown(x, see)) {
		if v == y {
			continue
		}
		if i > y {
			break
		}
		see(i, v)
	}
	see(factors(x+y, see))
	see(adjusted(x))

outer:
	for round := range 3 {
	middle:
		for v := range (triple{x, y, round}).all {
			for w := range countdown(v%4, see) {
				switch (v + w + round) % 7 {
				case 0:
					continue outer
				case 1:
					continue middle
				case 2:
					break middle
				case 3:
					if x > y {
						break outer
					}
				}
				see(w)
			}
			see(v)
		}
		see(round)
	}

	n := 0
	for range thrice {
		if n++; n == x {
			break
		}
	}
	see(n)
}
