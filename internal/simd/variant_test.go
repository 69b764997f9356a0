//go:build thorough

package simd

import (
	"errors"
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
		"Avx512": "ANYWARP_CPU=Avx512 needs instructions that this processor or its system lacks",
		"amx":    "ANYWARP_CPU=amx needs instructions that this processor or its system lacks; unset it, or use generic or avx2",
		"neon":   "ANYWARP_CPU=neon names no variant",
	} {
		if _, err := choose(request, supported); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("choose(%q) fails with %v, want %q", request, err, want)
		}
	}
}

func TestRefusedTilesAreAnErrorOnlyIfDemanded(t *testing.T) {
	defer func(real func() error) { requestTiles = real }(requestTiles)
	refusal := errors.New("no space")
	for _, c := range []struct {
		set, request string
		answer, want error
		tiles        bool
	}{
		{set: "avx512"},
		{set: "amx", tiles: true},
		{set: "amx", answer: refusal},
		{set: "amx", request: "AMX", answer: refusal, want: refusal},
	} {
		t.Setenv("ANYWARP_CPU", c.request)
		requestTiles = func() error { return c.answer }
		if tiles, err := (&Set{Name: c.set}).ClaimTiles(); tiles != c.tiles || !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v, %v", c, tiles, err)
		}
	}
}
