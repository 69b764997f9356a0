package simd

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	supported := []*Set{{Name: "generic"}, {Name: "avx2"}}
	for request, want := range map[string]string{"": "avx2", "generic": "generic", "AVX2": "avx2"} {
		if got, err := choose(request, supported); err != nil || got.Name != want {
			t.Errorf("choose(%q) = %v, %v; want %s", request, got, err, want)
		}
	}
	for request, want := range map[string]string{
		"Avx512": "ANYWARP_CPU=Avx512 needs instructions that this processor lacks",
		"neon":   "ANYWARP_CPU=neon names no variant",
	} {
		if _, err := choose(request, supported); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("choose(%q) fails with %v, want %q", request, err, want)
		}
	}
}
