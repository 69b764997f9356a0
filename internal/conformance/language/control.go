package language

func loops(x, y int, see observer) {
	n := x
	for n > y {
		n -= 2
	}
	for {
		if n++; n%3 == 0 {
			break
		}
	}
	see(n)

	for a, b := x, y; a < 20; a, b = b+1, a+b {
		if a%2 == 0 {
			continue
		}
		see(a, b)
	}

	// These end only by wrapping around.
	for i := uint8(250 + x%6); i != 2; i++ {
		n += int(i)
	}
	for i := int8(120); i > 0; i += 3 {
		n += int(i)
	}
	see(n)

	var narrow uint8
	var last [2]int
	for narrow = range uint8(x) {
		n++
	}
	for last[0], last[1] = range []int{4, 5, 6}[:y%4] {
		n++
	}
	for range x - y {
		n *= 2
	}
	for range 0 {
		n = 0
	}
	see(int(narrow), last[0], last[1], n)

	// One more trip than is ever unrolled, and one fewer.
	for i := range 65 {
		n = n*3 + i
	}
	for i := range 63 {
		if n ^= i; i == x*9 {
			break
		}
	}
	see(n)

	for i := range 4 {
		for j := i; j < 4; j++ {
			n += i*x - j
		}
	}
	limit := y
	for i := 0; i < limit; i++ {
		limit--
	}
	for range limit {
		limit++
	}
	see(n, limit, firstSquareAbove(x*y))
}

func firstSquareAbove(n int) int {
	for i := 0; ; i++ {
		if i*i > n {
			return i * i
		}
	}
}

func switches(x, y int, see observer) {
	switch x {
	case 0, 2, y:
		see(1)
	default: //nolint:gocritic // its place decides where it falls through to
		see(2)
		fallthrough
	case 3:
		see(3)
		if y > 4 {
			break
		}
		fallthrough
	case 4:
		see(4)
	case 5:
	}

	switch d := x - y; {
	case d < 0:
		see(-d)
	case d == 0 || d == 3:
		d := d + 50
		see(d)
	}

	switch (point{int32(x % 2), int32(y % 2)}) {
	case point{0, 1}:
		see(5)
	case point{1, 1}, point{}:
		see(6)
	}

	switch ratio := float32(x) / float32(y); ratio {
	case 1, 0.5:
		see(7)
	case ratio: // which NaN is not
		see(8)
	}

	switch x > 3 {
	case y > 3:
		see(9)
	case y == 0:
		see(11)
	}

scan:
	for i := range 6 {
	choice:
		switch {
		case i == x:
			continue
		case i == y:
			break scan
		case i%2 == 0:
			for j := range 3 {
				if i+j == y {
					break choice
				}
			}
			see(10)
		}
		see(i)
	}

	// What a constant rules out need not lie in the subset.
	const debug = false
	if debug && x > y {
		println(x)
	}

	if d := x - y; d > 2 {
		see(d)
	} else if e := d * d; e > 4 {
		see(d, e)
	} else {
		see(e)
	}
}

func evaluationOrder(x, y int, see observer) {
	step := func(v int) int {
		see(v)
		return v
	}
	var a [8]int
	a[step(1)], a[step(2)] = step(3)-step(4)*step(5), step(6)
	a[step(x)] += step(y)
	see(total(a[step(0):step(3):step(4)]), total([]int{2: step(7), 0: step(8)}), max(step(9), step(10)))
	see(int(point{y: int32(step(11)), x: int32(step(12))}.dot(point{int32(step(13)), 0})))
	see(flags(step(x) > step(y), step(x) > 3 && step(y) > 3 || step(14) > x))

	switch step(x) {
	case step(1), step(y):
	default: //nolint:gocritic,staticcheck // the cases after it are still tried first
		see(-1)
	case step(3):
	}

	// Indexes and pointers on the left are those from before the assignment.
	i, p := x, &a[0]
	see(i, *p)
	i, a[i] = y, 20
	p, *p = &a[1], 21
	a[x], a[y] = 22, 23
	see(i, *p, total(a[:]))

	// A check waits for the condition that guards it.
	s := a[:x]
	see(flags(y < len(s) && s[y] > 0, y == 0 || x/y > 1))
}

// pitfalls holds what other translators of Go have got wrong.
func pitfalls(x, y int, see observer) {
	a := x
	{
		a := a + 1
		see(a)
	}
	see(a, -(-y), x - -y, x+(+y))

	for i := range 4 {
		i += x
		see(i)
	}
	for i, v := range [...]int{1, 2, 3} {
		i, v = v, i+y
		see(i, v)
	}

rows:
	for i := range 4 {
		for j := range 4 {
			if j == x {
				continue rows
			}
			if i+j == y {
				break rows
			}
			see(i, j)
		}
	}

	calls := 0
	next := func() int { calls++; return x }
	switch next() {
	case 1, 2:
	case 3:
	}
	large := int32(1<<31-4) + int32(x)
	see(calls, flags(large+1 > large), int(large*2/2))
}
