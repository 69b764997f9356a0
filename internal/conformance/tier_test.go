package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/tier"
)

// slowOnHost matches the only checks that the quick tier leaves out on the host.
var slowOnHost = []string{
	`^automata/(lattices/wide|memory/.*-narrows|ctc/loss)$`,
	`^products/plans/.*/(float64|Float16|int8)$`,
	`^randoms/normal$`,
	`^services/memory/churn$`,
}

// sample matches what the quick tier runs on every other device: some of each part,
// chosen to take a simulator about ten seconds.
var sample = []string{
	`^language/([^.]*|(simt|math)\.(Exp|Sin|Pow|Erf))$`,
	`^threads/`,
	`^arrays/(operations|casts|reductions|views/operands)/(float32|int16|BFloat16)$`,
	`^arrays/(where|map|errors|queues|assign|fusion|rows/softmax|overlap/shifted|overlap/transpose)`,
	`^sequences/(scan/modes|sort/descending|take|search/one-row|mask/views|nonzero|topk/types)`,
	`^scatters/(take|put|add/rows|bincount/weights|histogram/even)`,
	`^randoms/`,
	`^raggeds/(shapes|known-answers|bad-)`,
	`^automata/(shortest-path|ctc/enumerated)$`,
	`^sparses/(times-vector/float32|cg/exact-count)$`,
	`^complexes/`,
	`^products/(plans/.*/(float32|BFloat16)|gemv|layer/float32|functions)$`,
	`^experts/(route/logits|apply/views|placement/list)$`,
	`^services/(loops|contexts|sharing)/`,
}

// suiteFor returns the checks that the running tier has for a device.
func suiteFor(q *device.Queue) []check.Check {
	switch {
	case tier.Thorough:
		return conformance.Checks()
	case q.Device().Backend == "host":
		return without(conformance.Checks(), strings.Join(slowOnHost, "|"))
	}
	return checksMatching(strings.Join(sample, "|"))
}

func TestTheQuickTierSamplesEveryPart(t *testing.T) {
	for _, pattern := range slices.Concat(slowOnHost, sample) {
		if len(checksMatching(pattern)) == 0 {
			t.Errorf("no check matches %s", pattern)
		}
	}
	parts := func(checks []check.Check) (names []string) {
		for _, c := range checks {
			part, _, _ := strings.Cut(c.Name, "/")
			names = append(names, part)
		}
		return slices.Compact(names)
	}
	if got, want := parts(checksMatching(strings.Join(sample, "|"))), parts(conformance.Checks()); !slices.Equal(got, want) {
		t.Errorf("the sample is of %v, and the suite has %v", got, want)
	}
}
