// Package language checks that a device computes what Go does. Each program
// runs natively, which is the oracle, and again inside a kernel.
package language

import (
	"embed"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Checks returns this part of the suite.
func Checks() []check.Check {
	return append([]check.Check{
		agree("signed", signedOperators, integerPairs),
		agree("unsigned", unsignedOperators, integerPairs),
		agree("constant-operands", constantOperands, integerSingles),
		agree("shift-counts", shiftCounts, integerPairs),
		agree("integer-conversions", integerConversions, integerSingles),
		agree("bits", bitFunctions, integerPairs),
		agree("bools", bools, smallPairs),

		agree("floats", floatOperators, floatPairs),
		agree("float-conversions", floatConversions, floatSingles),
		agree("exact-math", exactMath, floatPairs),
		agree("half-widening", halfWidening, everyHalf),
		agree("half-rounding", halfRounding, everyHalf),
		agree("complex", complexOperators, complexPairs),

		agree("structs", structs, smallPairs),
		agree("arrays", arrays, smallPairs),
		agree("large-arrays", largeArrays, fewPairs),
		agree("slices", slicing, smallPairs),
		agree("pointers", pointers, smallPairs),
		agree("tables", tables, smallPairs),

		agree("functions", functions, smallPairs),
		agree("closures", closures, smallPairs),
		agree("methods", methods, smallPairs),
		agree("generics", generics, smallPairs),
		agree("iterators", iterators, smallPairs),

		agree("loops", loops, smallPairs),
		agree("switches", switches, smallPairs),
		agree("order", evaluationOrder, smallPairs),
		agree("pitfalls", pitfalls, smallPairs),

		{Name: "faulty-destinations", Run: destinationsFaultLast},
		{Name: "arguments", Run: argumentsArriveWhole},
		{Name: "element-layouts", Run: elementsHaveGoLayout},
	}, mathChecks()...)
}
