package language

type point struct{ x, y int32 }

// mixed has padding after most of its fields.
type mixed struct {
	flag  bool
	wide  int64
	small int8
	half  uint16
	point
	ratio float32
	bytes [3]uint8
	wave  complex64
	_     struct{}
}

func newMixed(x, y int) mixed {
	return mixed{
		flag: x > y, wide: int64(x) << 40, small: int8(-x), half: uint16(-y), point: point{y: int32(y)},
		ratio: float32(x) / 4, bytes: [3]uint8{1: uint8(x), uint8(200 + y)}, wave: complex(float32(y), -1),
	}
}

func (m mixed) show(see observer) {
	see(flags(m.flag), int(m.wide), int(m.small), int(m.half), int(m.x), int(m.y), bitsOf(m.ratio))
	see(int(m.bytes[0]), int(m.bytes[1]), int(m.bytes[2]), bitsOf(real(m.wave)), bitsOf(imag(m.wave)))
}

func structs(x, y int, see observer) {
	original := newMixed(x, y)
	changed := original
	changed.x, changed.small = 7, changed.small*50
	changed.bytes[x%3]++
	original.show(see)
	changed.show(see)
	see(flags(original == changed, original != newMixed(y, x), original.point == point{0, 3}))

	several := [3]mixed{1: original}
	several[y%3].point = point{int32(x), -1}
	several[x%3].show(see)

	type padded struct {
		a int8
		_ int32
		f float64
	}
	zero := float64(x - y)
	see(flags(padded{1, int32(x), 0} == padded{1, int32(y), -zero}, padded{f: zero / zero} == padded{f: zero / zero}))

	type twin struct{ x, y int32 }
	anonymous := struct {
		twin
		none [0]int
		last int
	}{twin: twin(changed.point), last: y}
	see(int(anonymous.x), len(anonymous.none), anonymous.last, flags(struct{}{} == struct{}{}))
}

func doubled(a [4]int) [4]int {
	for i := range a {
		a[i] *= 2
	}
	return a
}

func arrays(x, y int, see observer) {
	a := [4]int{x, y, 3: x * y}
	b := a
	b[x%4] = -1
	twice := doubled(a)
	see(a[:]...)
	see(b[:]...)
	see(twice[y%4], doubled(b)[x%4], doubled(b)[1], [...]int{5, 6, 7}[y%3], flags(a == b, a == [4]int{}))

	a, b = b, a
	a = [4]int{a[3], a[2], a[1], a[0]}
	see(a[:]...)

	var grid [3][5]int16
	for i := range grid {
		for j := range grid[i] {
			grid[i][j] = int16(i*x - j*y)
		}
	}
	row := grid[x%3]
	grid[y%3] = grid[(y+1)%3]
	grid[uint8(x)%3][int16(y)%5]--
	see(int(row[y%5]), int(grid[y%3][x%5]), int(grid[2][4]), len(grid), cap(grid[0]))

	// Ranging copies an array, but not one behind a pointer or a slice.
	for i, v := range a {
		a[(i+1)%4] += v
	}
	for i, v := range &b {
		b[(i+1)%4] += v
	}
	see(a[0], a[3], b[0], b[3])

	// Without its elements, ranging does not even evaluate an array.
	var absent *[2]int
	for i := range *absent {
		for j := range grid[x+3] {
			a[i] += j
		}
	}
	see(a[1])

	for i := range y {
		var fresh [3]int
		fresh[(i+x)%3] += i + 1
		see(fresh[0], fresh[x%3])
	}
}

func largeArrays(x, y int, see observer) {
	var sieve [5000]bool
	primes := 0
	for n := 2; n < 1000+500*x; n++ {
		if sieve[n] {
			continue
		}
		primes++
		for multiple := n * n; multiple < len(sieve); multiple += n {
			sieve[multiple] = true
		}
	}
	var counts [100]int32
	for i := range 300 {
		counts[i*i*y%len(counts)]++
	}
	before := counts
	clear(counts[x:50])
	see(primes, int(before[y]), int(counts[y]), int(before[96]), flags(before == counts))
}

func total(values []int) (sum int) {
	for i, v := range values {
		sum += (i + 1) * v
	}
	return sum
}

func slicing(x, y int, see observer) {
	a := [8]int{1, 2, 3, 4, 5, 6, 7, 8}
	low, high := min(x, y), max(x, y)
	s, limited := a[low:high], a[:low:high]
	see(len(s), cap(s), total(s), total(s[:cap(s)]), len(limited), cap(limited), total(limited[low:high]))
	see(len(a[8:]), len(a[uint8(low):][1:]), total(a[:][:high][low:]))

	see(copy(a[x:], a[y:]), total(a[:]))
	clear(s)
	see(total(a[:]))

	literal := []int{x, 4: y, 9}
	alias := literal[1:]
	alias[x%5] = 40
	copied, shared := [3]int(alias), (*[3]int)(alias)
	shared[y%3] = 50
	see(len(literal), total(literal), total(copied[:]))

	var none []int
	see(len(none), cap(none[:0]), total(none), copy(none, literal), copy(literal, none), total([]int{}))

	rows := [][]int{a[:2], literal, nil}
	rows[2] = rows[x%2][1:]
	see(total(rows[y%3]))

	for rest := literal; len(rest) > 1; rest = rest[2:] {
		rest[0], rest[1] = rest[1], rest[0]
	}
	// The range is fixed when the loop starts.
	for _, v := range literal {
		literal = literal[:1]
		see(v)
	}

	points := []point{{1, 2}, {3, 4}, {5, 6}}
	copy(points[x%3:], points[y%3:])
	see(int(points[0].y), int(points[1].x), int(points[2].y))
}

type link struct {
	value int
	next  *link
}

func larger(p, q *int) *int {
	if *p > *q {
		return p
	}
	return q
}

func boxed(v int) *int { return &v }

func pointers(x, y int, see observer) {
	a, b := x, y
	*larger(&a, &b) += 10
	p := &a
	indirect := &p
	if x%2 == 0 {
		*indirect = &b
	}
	**indirect *= 3
	see(a, b, flags(p == &a, p != &b, p == nil))

	var elements [4]point
	first, second := &elements[x%4], &elements[y%4].y
	first.y, *second = 5, *second+1
	see(int(first.y), int(elements[0].y), flags(&first.y == second))

	var maybe *int
	if x > y {
		maybe = new(int)
	}
	if maybe != nil {
		*maybe += x
		see(*maybe)
	}

	one, other, initialised := boxed(x), boxed(x), new(x+y)
	*one++
	see(*one, *other, *initialised, flags(one == other))

	var nodes [5]link
	head := &link{value: 100}
	for i := range min(x, len(nodes)) {
		nodes[i] = link{i + y, head}
		head = &nodes[i]
	}
	for n := head; n != nil; n = n.next {
		see(n.value)
	}

	elided := []*point{{1, 2}, {x: int32(y)}}
	see(int(elided[x%2].x))
}

type rule struct {
	scale  int8
	offset [2]float32
	on     bool
}

var (
	squares = [...]uint8{0, 1, 4, 9, 16, 25, 36, 49}
	sparse  = []int{2: -5, 6: 1 << 40, 7}
	matrix  = [2][3]int16{{1, -2, 3}, {2: -6}}
	rules   = []rule{{-3, [2]float32{0.5, 1.5}, true}, {scale: 4}}
	origin  = point{-1, 1}
	roots   = [...]complex64{1, 1i, -1, -1i}
)

func tables(x, y int, see observer) {
	see(int(squares[x]), int(squares[3]), sparse[y], len(sparse), total(sparse[x:]), int(matrix[x%2][y%3]), int(origin.x))
	r := rules[x%2]
	see(int(r.scale), bitsOf(r.offset[y%2]), flags(rules[y%2].on), bitsOf(imag(roots[x%4])))
	for _, row := range matrix {
		see(int(row[x%3]))
	}
	own := squares
	own[x] = 99
	var window [3]int
	see(int(own[y]), int(squares[y]), copy(window[:], sparse[y:]), total(window[:]))
}
