package ir

// A Copier rebuilds finished code through a Builder. Copies keep what the
// optimiser has settled: merged accesses, address spaces and the numbers of sites.
type Copier struct {
	*Builder
	// Replace, if set, sees each instruction first, with the copies of its
	// arguments. If it builds something in its place, it returns the results.
	Replace func(in *Instr, args []*Value) (results []*Value, replaced bool)

	retype  func(Type) Type
	values  map[*Value]*Value
	targets map[*Instr]*Instr
}

// NewCopier gives f an empty body with the parameters of its old one, which it
// returns. Unless retype is nil, it maps every type to another of the same size.
func NewCopier(f *Func, retype func(Type) Type) (c *Copier, old *Region) {
	if retype == nil {
		retype = func(t Type) Type { return t }
	}
	old = f.Body
	c = &Copier{Builder: NewBuilder(f), retype: retype, values: map[*Value]*Value{}, targets: map[*Instr]*Instr{}}
	for _, param := range old.Params {
		c.values[param] = c.Param(retype(param.Type))
		c.values[param].Multiple = param.Multiple
	}
	f.Results = c.types(NewValues(f.Results...))
	return c, old
}

// Copy copies instructions for as long as control can reach them.
func (c *Copier) Copy(instrs ...*Instr) {
	for _, in := range instrs {
		if !c.Reachable() {
			return
		}
		c.Pos = in.Pos
		args := c.Copies(in.Args)
		var results []*Value
		replaced := false
		if c.Replace != nil {
			results, replaced = c.Replace(in, args)
		}
		if !replaced {
			results = c.Like(in, args)
		}
		c.Bind(in.Results, results)
	}
}

// Like builds a copy of an instruction with other arguments, and returns its results.
func (c *Copier) Like(in *Instr, args []*Value) []*Value {
	results := c.types(in.Results)
	switch in.Op {
	case Block:
		return c.Block(results, c.Region(in, 0))
	case If:
		return c.If(args[0], results, c.Region(in, 0), c.Region(in, 1))
	case Loop:
		return c.Loop(args, results, func(self *Instr, carried []*Value) {
			c.Bind(in.Regions[0].Params, carried)
			c.Region(in, 0)(self)
		})
	case Break:
		c.Break(c.targets[in.Target], args...)
	case Continue:
		c.Continue(c.targets[in.Target], args...)
	case Return:
		c.Return(args...)
	default:
		if in.Op.IsPure() {
			return []*Value{c.Pure(in.Op, results[0], in.Imm, args...)}
		}
		return c.Append(&Instr{Op: in.Op, Args: args, Imm: in.Imm, Callee: in.Callee, Site: in.Site, Data: in.Data, Space: in.Space}, results...)
	}
	return nil
}

// Region returns a Body that copies one region of a construct.
func (c *Copier) Region(construct *Instr, i int) Body {
	return func(self *Instr) {
		c.targets[construct] = self
		c.Copy(construct.Regions[i].Instrs...)
	}
}

// Bind makes each of copies stand for one of the old values from now on.
func (c *Copier) Bind(old, copies []*Value) {
	for i, v := range old {
		c.values[v] = copies[i]
	}
}

// Copies returns what stands for each of the old values.
func (c *Copier) Copies(old []*Value) []*Value {
	copies := make([]*Value, len(old))
	for i, v := range old {
		if copies[i] = c.values[v]; v.IsConst {
			copies[i] = Const(c.retype(v.Type), v.Bits)
		}
	}
	return copies
}

func (c *Copier) types(old []*Value) []Type {
	types := TypesOf(old)
	for i, t := range types {
		types[i] = c.retype(t)
	}
	return types
}
