//go:build thorough

package generate

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// A seed in a bug report must keep its meaning. Write new kinds of code only for
// a range of seeds that is set aside for them.
func TestSeedsKeepTheirPrograms(t *testing.T) {
	hash := sha256.New()
	for seed := range uint64(100) {
		source, err := Program(seed)
		if err != nil {
			t.Fatal(err)
		}
		hash.Write([]byte(strings.Join(strings.Fields(string(source)), ""))) // the spacing is gofmt's
	}
	const want = "6fd3288e748b0cb7"
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
		t.Errorf("the first programs hash to %s, want %s", got, want)
	}
}

// Each of these seeds writes a function that takes a table's address, and then discards its only call.
func TestEveryFunctionIsCalled(t *testing.T) {
	for _, seed := range []uint64{7273, 7371} {
		source, err := Program(seed)
		if err != nil {
			t.Fatal(err)
		}
		mentions := map[string]int{}
		for _, name := range regexp.MustCompile(`\bfn\d+`).FindAllString(string(source), -1) {
			mentions[name]++
		}
		for name, n := range mentions {
			if n == 1 {
				t.Errorf("seed %d declares %s, and never calls it", seed, name)
			}
		}
	}
}
