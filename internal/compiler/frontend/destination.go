package frontend

import "go/ast"

// A destination is a place to assign to, which may yet prove not to be there.
// Go finds that out last: in a[0], a[-1] = 1, f(), it calls f and sets a[0]
// before it panics.
type destination struct {
	place  value
	checks []func() // of the indexes and pointers that its address depends on
}

func (l *lowerer) destinationOf(e ast.Expr) destination {
	var d destination
	defer l.seek(&d)()
	d.place = l.expr(e)
	return d
}

// seek gives new checks to d, or with nil makes them at once, until the function
// that it returns is called.
func (l *lowerer) seek(d *destination) (restore func()) {
	outer := l.sought
	l.sought = d
	return func() { l.sought = outer }
}

// check makes the checks that have waited.
func (d *destination) check() {
	for _, check := range d.checks {
		check()
	}
	d.checks = nil
}
