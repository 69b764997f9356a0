package ir

import (
	"strings"
	"testing"
)

// countdown builds a function that uses each kind of control flow.
func countdown() *Func {
	f := &Func{Name: "countdown", Results: []Type{I64}}
	b := NewBuilder(f)
	left := b.Loop([]*Value{b.Param(I64)}, []Type{I64}, func(loop *Instr, carried []*Value) {
		n := carried[0]
		b.If(b.Op(Lt, n, Int(3)), nil, func(*Instr) { b.Break(loop, n) }, nil)
		b.Continue(loop, b.Op(Sub, n, Int(3)))
	})
	b.Return(left...)
	return f
}

func first(f *Func, op Op) *Instr {
	for in := range f.Body.All() {
		if in.Op == op {
			return in
		}
	}
	return nil
}

func TestPrint(t *testing.T) {
	const want = `func countdown(v0 i64) {
	v1 i64 = loop L0 v0 as (v2 i64) {
		v3 bool = lt v2, 3
		if L1 v3 {
			break L0 v2
		} else {
			break L1
		}
		v4 i64 = add v2, -3
		continue L0 v4
	}
	return v1
}
`
	if got := countdown().String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestVerify(t *testing.T) {
	if err := countdown().Verify(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		want   string
		damage func(f *Func)
	}{
		{"out of scope", func(f *Func) { first(f, Return).Args = first(f, Add).Results }},
		{"out of scope", func(f *Func) { first(f, Lt).Args[0] = first(f, Add).Results[0] }},
		{"out of scope", func(f *Func) { first(f, Add).Args[0] = first(f, Loop).Results[0] }},
		{"another's result", func(f *Func) { first(f, Add).Results[0].Def = first(f, Lt) }},
		{"outside its target", func(f *Func) { first(f, Continue).Target = first(f, If) }},
		{"add at", func(f *Func) { first(f, Add).Args[1] = Const(I32, 1) }},
		{"if at", func(f *Func) { first(f, If).Args[0] = Int(1) }},
		{"break at", func(f *Func) { first(f, Break).Args = nil }},
		{"continue at", func(f *Func) { first(f, Continue).Args[0] = Truth(true) }},
		{"return at", func(f *Func) { f.Results = nil }},
		{"falls off", func(f *Func) { f.Body.Instrs = f.Body.Instrs[:1] }},
		{"unreachable", func(f *Func) { f.Body.Instrs = append(f.Body.Instrs, f.Body.Last()) }},
		{"unreachable", func(f *Func) { first(f, Break).Op = Continue }}, // nothing leaves the loop
	} {
		f := countdown()
		c.damage(f)
		if err := f.Verify(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error that mentions %q, for\n%s", err, c.want, f)
		}
	}
}
