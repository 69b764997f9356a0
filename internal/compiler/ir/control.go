package ir

import "slices"

// A Body builds the contents of one region of the construct self. If it ends
// with control still reachable, the region breaks from self with no values.
type Body func(self *Instr)

// Block builds a region that can be left early, and returns its results.
func (b *Builder) Block(results []Type, body Body) []*Value {
	self := b.open(Block, results, nil)
	known := len(b.knownKeys)
	region := b.fill(self, &Region{}, body)

	// A block that is only left at its end is no block at all. That is how an
	// inlined call comes to give its results as plain values.
	breaks := b.breaks[self]
	switch {
	case len(breaks) == 0:
		b.splice(region.Instrs)
		b.unreachable = true
		return self.Results
	case len(breaks) == 1 && breaks[0] == region.Last():
		b.splice(region.Instrs[:len(region.Instrs)-1])
		delete(b.breaks, self)
		return breaks[0].Args
	}
	b.forget(known)
	return b.close(self)
}

// If builds a two-way branch, and returns its results. An arm may be nil. The
// arm that a constant condition rules out is not built.
func (b *Builder) If(condition *Value, results []Type, then, otherwise Body) []*Value {
	switch {
	case condition.Is(1):
		return b.Block(results, then)
	case condition.Is(0):
		return b.Block(results, otherwise)
	}
	self := b.open(If, results, []*Value{condition})
	for _, arm := range []Body{then, otherwise} {
		known := len(b.knownKeys)
		b.fill(self, &Region{}, arm)
		b.forget(known)
	}
	return b.close(self)
}

// Loop builds a loop, and returns its results. The body gets the values that
// change from one iteration to the next, and repeats by calling Continue.
func (b *Builder) Loop(initial []*Value, results []Type, body func(self *Instr, carried []*Value)) []*Value {
	self := b.open(Loop, results, slices.Clone(initial))
	region := &Region{Params: NewValues(TypesOf(initial)...)}
	for _, v := range region.Params {
		v.depth = b.depth + 1
	}
	b.epoch++ // the body may follow its own stores
	known := len(b.knownKeys)
	b.fill(self, region, func(self *Instr) { body(self, slices.Clone(region.Params)) })
	b.forget(known)
	return b.close(self)
}

// Break leaves an open construct.
func (b *Builder) Break(target *Instr, results ...*Value) {
	in := &Instr{Op: Break, Target: target, Args: slices.Clone(results)}
	if !b.unreachable {
		b.breaks[target] = append(b.breaks[target], in)
	}
	b.jump(in)
}

// BreakUnless leaves an open construct that has no results, unless stay is true.
func (b *Builder) BreakUnless(stay *Value, target *Instr) {
	b.If(stay, nil, nil, func(*Instr) { b.Break(target) })
}

// Continue starts the next iteration of an open loop.
func (b *Builder) Continue(loop *Instr, carried ...*Value) {
	b.jump(&Instr{Op: Continue, Target: loop, Args: slices.Clone(carried)})
}

// Return leaves the function.
func (b *Builder) Return(results ...*Value) { b.jump(&Instr{Op: Return, Args: slices.Clone(results)}) }

// Discard runs build and keeps none of what it builds.
func (b *Builder) Discard(build func()) {
	unreachable := b.unreachable
	b.unreachable = true
	build()
	b.unreachable = unreachable
}

func (b *Builder) jump(in *Instr) {
	b.Append(in)
	b.unreachable = true
}

func (b *Builder) open(op Op, results []Type, args []*Value) *Instr {
	self := &Instr{Op: op, Args: args, Pos: b.Pos}
	for _, t := range results {
		self.AddResult(t).depth = b.depth
	}
	return self
}

func (b *Builder) fill(self *Instr, region *Region, body Body) *Region {
	outer, unreachable := b.region, b.unreachable
	b.region = region
	b.depth++
	if body != nil {
		body(self)
	}
	b.Break(self)
	b.depth--
	b.region, b.unreachable = outer, unreachable
	self.Regions = append(self.Regions, region)
	return region
}

func (b *Builder) splice(instrs []*Instr) {
	for _, in := range instrs {
		for _, v := range in.Results {
			v.depth = b.depth
		}
	}
	b.region.Instrs = append(b.region.Instrs, instrs...)
}

// close appends a construct. Where all breaks agree on a result, and it was
// known before the construct, close returns that value in the result's place.
func (b *Builder) close(self *Instr) []*Value {
	breaks := b.breaks[self]
	delete(b.breaks, self)
	if !b.unreachable {
		b.region.Instrs = append(b.region.Instrs, self)
	}
	results := slices.Clone(self.Results)
	if len(breaks) == 0 {
		b.unreachable = true
		return results
	}
	for i, first := range breaks[0].Args {
		differs := func(in *Instr) bool { return !Same(in.Args[i], first) }
		if first.depth <= b.depth && !slices.ContainsFunc(breaks, differs) {
			results[i] = first
		}
	}
	return results
}

// forget drops all but the first n shared values.
func (b *Builder) forget(n int) {
	for _, key := range b.knownKeys[n:] {
		delete(b.known, key)
	}
	b.knownKeys = b.knownKeys[:n]
}
