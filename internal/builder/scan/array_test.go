//go:build thorough

package scan

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

// Package fsa's own launches are no business of the user's, and neither is its work in Go's memory.
func TestAutomataAreListedWhereTheyAreUsed(t *testing.T) {
	found, err := Packages([]string{"./testdata/automata"}, "", "testdata")
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, u := range found.Unseen {
		places = append(places, fmt.Sprintf("%s:%d", filepath.Base(u.Position.Filename), u.Position.Line))
	}
	if want := []string{"align.go:10", "batch.go:12"}; !slices.Equal(places, want) || len(found.Kernels) > 0 {
		t.Errorf("found %d kernels and listed %v, want none and %v", len(found.Kernels), found.Unseen, want)
	}
}
