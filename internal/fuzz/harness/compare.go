package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

// maxLines is how many wrong values are worth showing. The rest follow from them.
const maxLines = 6

// compare describes how a device's outcome differs from Go's, if it does.
func (p program) compare(got, want outcome) string {
	var lines []string
	switch {
	case len(got.faults) == 0 && len(want.faults) > 0:
		lines = append(lines, fmt.Sprintf("no fault; want one such as: %v", want.faults[0]))
	case len(got.faults) > 0 && !slices.ContainsFunc(want.faults, func(f *ir.Fault) bool { return same(got.faults[0], f) }):
		lines = append(lines, fmt.Sprintf("%v; want one of: %v", got.faults[0], want.faults[:min(len(want.faults), maxLines)]))
	}
	for i, total := range want.totals {
		if got.totals[i] != total {
			lines = append(lines, fmt.Sprintf("totals[%d] = %d, want %d", i, got.totals[i], total))
		}
	}
	var wrong []int
	for item := range p.Items {
		if len(differences(got.memory, want.memory, item)) > 0 {
			wrong = append(wrong, item)
		}
	}
	if len(wrong) > 0 {
		item, in := wrong[0], p.inputs()
		values := differences(got.memory, want.memory, item)
		lines = append(lines, fmt.Sprintf("%d of %d items are wrong; in item %d:", len(wrong), p.Items, item))
		lines = append(lines, values[:min(len(values), maxLines)]...)
		lines = append(lines, fmt.Sprintf("its inputs: salt %#x\nownBytes %v\nownHalves %v\nownWords %v\nownLongs %v\nownSingles %v\nownDoubles %v", in.salt,
			window(in.bytes, item), window(in.halves, item), window(in.words, item), window(in.longs, item), window(in.singles, item), window(in.doubles, item)))
	}
	return strings.Join(lines, "\n")
}

// wording matches what a device words in its own way: the details of a slice's
// bounds, the length beside a negative index, and a closing hint.
var wording = regexp.MustCompile(`(slice bounds out of range|\[-\d+\]).*| \(.*\)$`)

func same(a, b *ir.Fault) bool {
	return a.Pos.String() == b.Pos.String() && wording.ReplaceAllString(a.Message, "$1") == wording.ReplaceAllString(b.Message, "$1")
}

func window[T any](all []T, item int) []T { return all[item*prelude.Window:][:prelude.Window] }

// differences lists an item's wrong values, the tape's first.
func differences(got, want *memory, item int) []string {
	slots := func(m *memory) []uint64 { return m.tape[item*prelude.Slots:][:prelude.Slots] }
	return slices.Concat(
		differing("r.See(%d, ...) = %#x, want %#x", slots(got), slots(want)),
		differing("ownBytes[%d] = %v, want %v", window(got.bytes, item), window(want.bytes, item)),
		differing("ownHalves[%d] = %v, want %v", window(got.halves, item), window(want.halves, item)),
		differing("ownWords[%d] = %v, want %v", window(got.words, item), window(want.words, item)),
		differing("ownLongs[%d] = %v, want %v", window(got.longs, item), window(want.longs, item)),
		differing("ownSingles[%d] = %v, want %v", window(got.singles, item), window(want.singles, item)),
		differing("ownDoubles[%d] = %v, want %v", window(got.doubles, item), window(want.doubles, item)),
	)
}

// differing tells the two zeros apart, and takes all NaNs as one.
func differing[T prelude.Integer | prelude.Float](format string, got, want []T) (lines []string) {
	for i, w := range want {
		if g := got[i]; g != w && w == w || prelude.Bits64(float64(g)) != prelude.Bits64(float64(w)) {
			lines = append(lines, fmt.Sprintf(format, i, g, w))
		}
	}
	return lines
}
