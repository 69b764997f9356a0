package generate

import (
	"cmp"
	"fmt"
	"slices"
)

// A space is a kind of memory. One access must not reach two. A parameter has a
// space of its own, since it depends on the call.
type space int

const (
	localSpace space = iota
	globalSpace
	sharedSpace
	tableSpace
	firstParamSpace
)

// A place is an expression that names memory. For a slice, the fields describe
// its elements.
type place struct {
	text        string
	short       string // may stand for text before a selector or an index
	typ         *typ
	space       space
	writable    bool
	addressable bool
	length      int // of a slice, at least; never 0
}

// A variable is a name in scope. A pointer is known by the place it points to.
type variable struct {
	place
	pointer    string    // the pointer itself, if it may be pointed elsewhere
	movable    bool      // is a slice that may be given other elements
	shadowable bool      // text is its name, and nothing relies on seeing it
	accord     accord    // the threads in which it has the same value
	function   *function // for a closure, which has no place
}

func (g *generator) add(v *variable) { g.scope = append(slices.Clip(g.scope), v) }

// addLocal brings a plain variable into scope.
func (g *generator) addLocal(name string, t *typ) *variable {
	v := &variable{place: place{text: name, typ: t, writable: true, addressable: true}, shadowable: true}
	g.add(v)
	return v
}

// addPointer brings into scope a pointer to memory such as target.
func (g *generator) addPointer(name string, target place) {
	target.text, target.short = "(*"+name+")", name
	g.add(&variable{place: target, pointer: name})
}

// visible returns the variables among the first n that nothing shadows, as they
// may be used here.
func (g *generator) visible(n int) []*variable {
	seen := slices.Clone(g.tables)
	for i, v := range g.scope[:n] {
		if v.function != nil || slices.ContainsFunc(g.scope[i+1:], func(w *variable) bool { return w.text == v.text }) {
			continue
		}
		if i < g.frozen {
			v = new(*v)
			v.writable, v.movable, v.pointer = false, false, ""
		}
		seen = append(seen, v)
	}
	return seen
}

func anyPlace(place) bool      { return true }
func isWritable(p place) bool  { return p.writable }
func canBeShared(p place) bool { return p.addressable || p.typ.kind == sliceKind }

// find returns a place of a wanted type, within a variable that suits.
func (g *generator) find(wanted func(*typ) bool, suits func(place) bool, depth int) (place, bool) {
	return g.findAmong(g.visible(len(g.scope)), wanted, suits, depth)
}

func (g *generator) findAmong(all []*variable, wanted func(*typ) bool, suits func(place) bool, depth int) (place, bool) {
	candidates := filter(all, func(v *variable) bool { return suits(v.place) && v.typ.holds(wanted) })
	if len(candidates) == 0 {
		return place{}, false
	}
	// The newest are the likeliest, so that values flow on.
	p := candidates[max(g.below(len(candidates)), g.below(len(candidates)))].place
	for !wanted(p.typ) || p.typ.encloses(wanted) && g.oneIn(2) {
		if p.typ.isSequence() {
			p = p.element(g.selector(p), g.index(p, depth))
			continue
		}
		f, from := pick(g, filter(p.typ.fields, func(f field) bool { return f.typ.holds(wanted) })...), g.selector(p)
		p.text, p.short, p.typ = from+"."+f.name, "", f.typ
		if f.name == f.typ.name && f.typ.kind != arrayKind {
			p.short = from
		}
	}
	return p, true
}

// selector returns what to put before a selector or an index.
func (g *generator) selector(p place) string { return pick(g, p.text, cmp.Or(p.short, p.text)) }

func (p place) element(from, index string) place {
	p.addressable = canBeShared(p)
	p.text, p.short, p.typ, p.length = from+"["+index+"]", "", p.typ.elem, 0
	return p
}

// leastLength returns a length that an array or a slice surely has.
func (p place) leastLength() int { return max(p.length, p.typ.length) }

func (g *generator) index(p place, depth int) string {
	n := p.leastLength()
	switch {
	case g.takeRisk():
		return fmt.Sprintf("int(%s) + %s*%d", g.index(p, depth), g.slip(), pick(g, n, n, -n, 1<<32, -1<<63))
	case depth <= 0 || g.oneIn(3):
		return fmt.Sprint(g.below(n))
	case p.typ.kind == sliceKind && (n == 1 || g.oneIn(3)):
		return fmt.Sprintf("uint(%s) %% uint(len(%s))", g.anyInteger(depth-1), p.text)
	case g.oneIn(2):
		return fmt.Sprintf("%s %% %d", g.expr(pick(g, unsignedTypes...), depth-1), n)
	}
	return fmt.Sprintf("%s & %d", g.anyInteger(depth-1), g.mask(n))
}

// findSlice returns a new slice of some array or slice with wanted elements.
func (g *generator) findSlice(among []*variable, wanted func(*typ) bool, suits func(place) bool) (place, bool) {
	p, ok := g.findAmong(among, func(t *typ) bool { return t.isSequence() && wanted(t.elem) },
		func(p place) bool { return canBeShared(p) && suits(p) }, 1)
	if !ok {
		return p, false
	}
	n := p.leastLength()
	lowest := pick(g, 0, g.below(n))                  // the most that the low bound can be
	highest := pick(g, n, lowest+1+g.below(n-lowest)) // the least that the high one can
	low := pick(g, fmt.Sprint(lowest), "")
	if g.oneIn(2) {
		low = fmt.Sprintf("%s & %d", g.anyInteger(1), lowest)
	}
	high := fmt.Sprint(highest)
	if g.oneIn(3) {
		high = fmt.Sprintf("%d + int(%s)&%d", highest, g.anyInteger(1), n-highest)
	}
	if g.takeRisk() {
		bound := pick(g, &low, &high)
		*bound = fmt.Sprintf("int(%s) + %s*%d", cmp.Or(*bound, "0"), g.slip(), pick(g, n, -n, 1, 1<<32))
	}
	bounds := pick(g, low+":", low+":"+high, fmt.Sprintf("%s:%s:%d", low, high, n))
	if p.typ.kind == sliceKind && g.oneIn(4) {
		bounds, highest = pick(g, ":cap("+p.text+")", "len("+p.text+")/2:"), lowest+1
	}
	p.text, p.short = g.selector(p)+"["+bounds+"]", ""
	p.typ, p.length = sliceOf(p.typ.elem), highest-lowest
	return p, true
}

// findPointee returns a place whose address may be taken.
func (g *generator) findPointee(among []*variable, wanted func(*typ) bool, suits func(place) bool) (place, bool) {
	return g.findAmong(among, func(t *typ) bool { return t.isValue() && wanted(t) },
		func(p place) bool { return canBeShared(p) && suits(p) }, 1)
}

// like returns the test for memory that may take the place of p's.
func like(p place) func(place) bool {
	return func(q place) bool { return q.space == p.space && (q.writable || !p.writable) }
}
