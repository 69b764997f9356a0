package main

import (
	"strings"
	"testing"
)

// sample is a small module with every kind of declaration, before any change.
var sample = record{
	"internal/engine": `package engine
type Queue struct{ id int }`,

	"array": `package array
import "` + module + `internal/engine"

type Queue engine.Queue
func (q *Queue) Wait() error

type Float interface{ float32 | float64 }
type Number interface{ int32 | int64 | Float }
type Operand[T Number] interface { Err() error; node() }
type Operator interface{ Apply() }

type operand[T Number] struct{ id int }
func (x operand[T]) Neg() Expr[T]
func (x operand[E]) Add(y Operand[E]) Expr[E]
type Expr[T Number] struct{ operand[T] }
type Array[T Number] struct{ operand[T] }

type Mode uint8
const Edge Mode = 1
type Info struct{ Name string }

func Exp[T Float](x Operand[T]) Expr[T]
func Edges[E float32 | float64](bins int) []E
func Shared[S any](n int) []S
func Sort[T Number](x Operand[T], axis int) Expr[T]`,

	"ragged": `package ragged
import "` + module + `array"
func Sizes() array.Expr[int32]`,
}

// declared returns the record of the sample with some text replaced.
func declared(t *testing.T, replacements ...string) record {
	t.Helper()
	sources, r := record{}, record{}
	for path, text := range sample {
		sources[path] = strings.NewReplacer(replacements...).Replace(text)
	}
	c := newChecker(sources, nil)
	for _, path := range []string{"array", "ragged"} {
		p, err := c.Import(module + path)
		if err != nil {
			t.Fatal(err)
		}
		if r[path], err = declare(p); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestIncompatibleChanges(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"func Sort", "func sort", "array.Sort: removed"},
		{"axis int", "axis int64", "array.Sort: changed"},
		{"axis int", "axis int, more ...int", "array.Sort: changed"},
		{"Sort[T Number]", "Sort[T Float]", "array.Sort: changed"},
		{"[E float32 | float64]", "[E float32]", "array.Edges: type parameter 1 no longer takes float64"},
		{"[S any]", "[S int32]", "array.Shared: type parameter 1 no longer takes every type"},
		{"[S any]", "[S comparable]", "array.Shared: changed"},
		{"int32 | int64 |", "int32 |", "array.Sort: type parameter 1 no longer takes int64"},
		{"int32 | int64 |", "int8 | int32 | int64 |", "array.Number: changed"},
		{"Neg()", "neg()", "array.Array.Neg: removed"},
		{"Neg()", "neg()", "array.Expr.Neg: removed"},
		{"(x operand[T]) Neg", "(x *operand[T]) Neg", "array.Expr.Neg: removed"},
		{"(y Operand[E])", "(y Expr[E])", "array.Expr.Add: changed"},
		{"operand[T Number] struct{ id int }", "operand[T Number] struct{ id []int }", "array.Expr: old is comparable"},
		{"array.Expr[int32]", "array.Expr[int64]", "ragged.Sizes: changed"},
		{"Array[T Number] struct{ operand[T] }", "Array[T Number] int", "array.Array: changed"},
		{"Apply()", "Apply(); Size()", "array.Operator.Size: added"},
		{"Edge Mode = 1", "Edge Mode = 2", "array.Edge: value changed"},
		{"Name string", "Title string", "array.Info.Name: removed"},
	} {
		broken, _, err := compare(declared(t), declared(t, c.from, c.to), nil)
		if got := strings.Join(broken, "\n"); err != nil || strings.Count(got, c.want) != 1 {
			t.Errorf("%s to %s: got %q, %v; want %q once", c.from, c.to, got, err, c.want)
		}
	}
	less := declared(t)
	delete(less, "ragged")
	if broken, _, err := compare(declared(t), less, nil); err != nil || len(broken) != 1 {
		t.Errorf("without a package: got %q, %v", broken, err)
	}
}

func TestCompatibleChanges(t *testing.T) {
	for _, c := range []struct {
		from, to string
		recorded bool
	}{
		{"func Sort", "func Free()\nfunc Sort", true},
		{"Neg() Expr[T]", "Neg() Expr[T]\nfunc (x operand[T]) Size() int", true},
		{"Name string", "Name, Arch string", true},
		{"Err() error;", "Err() error; Size() int;", true},
		{"Exp[T Float]", "Exp[T Number]", true},
		{"[E float32 | float64]", "[E ~float32 | float64 | int]", true},
		{"[S any](n int) []S", "[T any](length int) []T", true},
		{"operand", "common", false},
		{"node()", "vertex() int", false},
		{"Queue struct{ id int }", "Queue struct{ ids []int }", false},
	} {
		old, now := declared(t), declared(t, c.from, c.to)
		broken, _, err := compare(old, now, nil)
		if recorded := old["array"] != now["array"]; err != nil || len(broken) > 0 || recorded != c.recorded {
			t.Errorf("%s to %s: got %q, %v; the record changed: %v", c.from, c.to, broken, err, recorded)
		}
	}
}

func TestWhatUsersCannotNameIsRefused(t *testing.T) {
	for _, leak := range []string{"Wait() *engine.Queue", "Wait() operand[int32]"} {
		if _, _, err := compare(nil, declared(t, "Wait() error", leak), nil); err == nil || !strings.Contains(err.Error(), "cannot name") {
			t.Errorf("%s: got %v", leak, err)
		}
	}
}
