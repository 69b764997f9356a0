package simd

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// variants names every Set. A processor that has one has all before it.
var variants = []string{"generic", "avx2", "avx512"}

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

func choose(request string, supported []*Set) (*Set, error) {
	if request == "" {
		return supported[len(supported)-1], nil
	}
	switch i := slices.Index(variants, strings.ToLower(request)); {
	case i < 0:
		return nil, fmt.Errorf("ANYWARP_CPU=%s names no variant; unset it, or use one of %s",
			request, strings.Join(variants, ", "))
	case i >= len(supported):
		return nil, fmt.Errorf("ANYWARP_CPU=%s needs instructions that this processor lacks; unset it, or use %s",
			request, strings.Join(variants[:len(supported)], " or "))
	default:
		return supported[i], nil
	}
}
