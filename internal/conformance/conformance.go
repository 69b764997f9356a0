// Package conformance is the one suite that every backend must pass. Its
// oracles are plain Go, which shares no code with the compiler or the evaluators.
package conformance

import (
	"github.com/anywarp/anywarp/internal/conformance/arrays"
	"github.com/anywarp/anywarp/internal/conformance/automata"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/conformance/complexes"
	"github.com/anywarp/anywarp/internal/conformance/experts"
	"github.com/anywarp/anywarp/internal/conformance/language"
	"github.com/anywarp/anywarp/internal/conformance/products"
	"github.com/anywarp/anywarp/internal/conformance/raggeds"
	"github.com/anywarp/anywarp/internal/conformance/randoms"
	"github.com/anywarp/anywarp/internal/conformance/scatters"
	"github.com/anywarp/anywarp/internal/conformance/sequences"
	"github.com/anywarp/anywarp/internal/conformance/services"
	"github.com/anywarp/anywarp/internal/conformance/sparses"
	"github.com/anywarp/anywarp/internal/conformance/threads"
)

// Checks returns the whole suite. Each name starts with that of its part.
func Checks() []check.Check {
	var all []check.Check
	add := func(part string, checks []check.Check) {
		for _, c := range checks {
			c.Name = part + "/" + c.Name
			all = append(all, c)
		}
	}
	add("language", language.Checks())
	add("threads", threads.Checks())
	add("arrays", arrays.Checks())
	add("sequences", sequences.Checks())
	add("scatters", scatters.Checks())
	add("randoms", randoms.Checks())
	add("raggeds", raggeds.Checks())
	add("automata", automata.Checks())
	add("sparses", sparses.Checks())
	add("complexes", complexes.Checks())
	add("products", products.Checks())
	add("experts", experts.Checks())
	add("services", services.Checks())
	return all
}
