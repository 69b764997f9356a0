package simd

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// variants names every Set. A processor that has one has all before it.
var variants = []string{"generic", "avx2", "avx512", "amx"}

// Supported returns the Sets that this processor can run, the fastest last.
var Supported = sync.OnceValue(func() []*Set { return accelerate(newGeneric()) })

// Active returns the Set that ANYWARP_CPU names, or else the fastest.
var Active = sync.OnceValues(func() (*Set, error) {
	return choose(os.Getenv("ANYWARP_CPU"), Supported())
})

// Variant returns the name of the Active Set.
func Variant() (name string, err error) {
	set, err := Active()
	if err != nil {
		return "", err
	}
	return set.Name, nil
}

// ClaimTiles reports whether AMX's instructions may be used with s. The system has to permit
// them first, which enlarges the frame of every signal, so only code that is about to use them asks.
// A refusal is an error if ANYWARP_CPU demands the tiles, and otherwise leaves s as good as avx512.
func (s *Set) ClaimTiles() (bool, error) {
	if s.Name != "amx" {
		return false, nil
	}
	err := requestTiles()
	if request := os.Getenv("ANYWARP_CPU"); err != nil && strings.EqualFold(request, s.Name) {
		return false, fmt.Errorf("ANYWARP_CPU=%s needs tiles, which the system refuses (%w); unset it, or use avx512", request, err)
	}
	return err == nil, nil
}

func choose(request string, supported []*Set) (*Set, error) {
	if request == "" {
		return supported[len(supported)-1], nil
	}
	switch i := slices.Index(variants, strings.ToLower(request)); {
	case i < 0:
		return nil, fmt.Errorf("ANYWARP_CPU=%s names no variant; unset it, or use one of %s",
			request, strings.Join(variants, ", "))
	case i >= len(supported):
		return nil, fmt.Errorf("ANYWARP_CPU=%s needs instructions that this processor or its system lacks; unset it, or use %s",
			request, strings.Join(variants[:len(supported)], " or "))
	default:
		return supported[i], nil
	}
}
