//go:build thorough

package harness

import (
	"math"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

func TestCompare(t *testing.T) {
	fault := func(line int, message string) []*ir.Fault {
		return []*ir.Fault{{Pos: ir.Pos{File: "p1.go", Line: line}, Message: message}}
	}
	const pastEnd = "index out of range [4] with length 4"
	for _, c := range []struct {
		name   string
		change func(got, want *outcome)
		report string // empty if they agree
	}{
		{"nothing", func(_, _ *outcome) {}, ""},
		{"a slot", func(got, _ *outcome) { got.tape[prelude.Slots+5] = 1 }, "in item 1:\nr.See(5, ...) = 0x1, want 0x0"},
		{"a total", func(got, _ *outcome) { got.totals[2] = 7 }, "totals[2] = 7, want 0"},
		{"a low bit", func(got, want *outcome) { got.longs[0], want.longs[0] = 1<<60+1, 1<<60 }, "ownLongs[0]"},
		{"a zero's sign", func(got, want *outcome) { got.doubles[3], want.doubles[3] = math.Copysign(0, -1), 0 }, "ownDoubles[3] = -0, want 0"},
		{"a NaN's sign", func(got, want *outcome) { got.doubles[3], want.doubles[3] = math.Copysign(math.NaN(), -1), math.NaN() }, ""},
		{"a number for NaN", func(got, want *outcome) { got.singles[3], want.singles[3] = 1, float32(math.NaN()) }, "ownSingles[3] = 1, want NaN"},
		{"a lost fault", func(_, want *outcome) { want.faults = fault(9, pastEnd) }, "no fault"},
		{"a false fault", func(got, _ *outcome) { got.faults = fault(9, pastEnd) }, "p1.go:9"},
		{"a fault's line", func(got, want *outcome) { got.faults, want.faults = fault(8, pastEnd), fault(9, pastEnd) }, "p1.go:8"},
		{"a fault's index", func(got, want *outcome) {
			got.faults, want.faults = fault(9, "index out of range [5] with length 4"), fault(9, pastEnd)
		}, "[5]"},
		{"another thread's fault", func(got, want *outcome) {
			got.faults, want.faults = fault(9, "index out of range [-1] with length 4"), append(fault(8, pastEnd), fault(9, "index out of range [-1]")...)
		}, ""},
	} {
		p := program{Seed: 1, Items: 2}
		got, want := outcome{memory: p.inputs()}, outcome{memory: p.inputs()}
		c.change(&got, &want)
		if report := p.compare(got, want); !strings.Contains(report, c.report) || (report == "") != (c.report == "") {
			t.Errorf("%s: the report is %q, want %q", c.name, report, c.report)
		}
	}
}
