package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// A layout is a way to draw the lengths of a ragged tensor's rows.
type layout struct {
	name   string
	length func(*rand.Rand) int
}

var (
	mean4      = uniform(4)
	mean32     = uniform(32)
	mean1000   = uniform(1000)
	mean100000 = uniform(100000)
	skew       = layout{"skew", func(random *rand.Rand) int {
		const shape, longest = 1.1, 1e7 // of a Pareto distribution
		return int(min(math.Pow(1-random.Float64(), -1/shape), longest))
	}}
)

func uniform(mean int) layout {
	return layout{strconv.Itoa(mean), func(random *rand.Rand) int { return random.IntN(2*mean + 1) }}
}

// splits returns where each row starts, and then n, at which the last is cut short.
func (l layout) splits(n int) []int32 {
	random := rand.New(rand.NewPCG(seedOf(l.name), 0))
	splits := []int32{0}
	for end := 0; end < n; {
		end = min(end+l.length(random), n)
		splits = append(splits, int32(end))
	}
	return splits
}

// evenSplits returns the splits of rows that all have one length.
func evenSplits(rows, length int) []int32 {
	splits := make([]int32, rows+1)
	for i := range splits {
		splits[i] = int32(i * length)
	}
	return splits
}

// saveLayouts writes every layout's splits where the peers look for them.
func saveLayouts(dir string, n int) error {
	for _, l := range []layout{mean4, mean32, mean1000, mean100000, skew} {
		data, err := binary.Append(nil, binary.NativeEndian, l.splits(n))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, l.name+".splits"), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
