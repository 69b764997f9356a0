package main

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCheckSortedRows(t *testing.T) {
	values, splits := []float32{4, 1, 3, 2, 0}, []int32{0, 3, 3, 5}
	if err := checkSortedRows([]float32{1, 3, 4, 0, 2}, values, splits); err != nil {
		t.Error(err)
	}
	for fault, got := range map[string][]float32{
		"out of order":         {1, 3, 4, 2, 0},
		"a value repeated":     {1, 1, 4, 0, 2},
		"other values, as big": {2, 3, 3, 0, 2},
		"rows ignored":         {0, 1, 2, 3, 4},
	} {
		if checkSortedRows(got, values, splits) == nil {
			t.Errorf("%s: accepted", fault)
		}
	}
}

func TestCheckStableOrder(t *testing.T) {
	keys := []float32{2, 1, 2}
	if err := checkStableOrder([]int64{1, 0, 2}, keys); err != nil {
		t.Error(err)
	}
	for _, order := range [][]int64{{1, 2, 0}, {0, 1, 2}, {1, 0, 0}, {1, 0, 3}, {-1, 0, 2}} {
		if checkStableOrder(order, keys) == nil {
			t.Errorf("%v: accepted", order)
		}
	}
}

func TestLayouts(t *testing.T) {
	const n = 1 << 20
	dir := t.TempDir()
	if err := saveLayouts(dir, n); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		layout
		mean float64
	}{{mean4, 4}, {mean32, 32}, {mean1000, 1000}} {
		splits := c.splits(n)
		if mean := n / float64(len(splits)-1); math.Abs(mean/c.mean-1) > 0.1 || splits[len(splits)-1] != n {
			t.Errorf("%s: rows of %g on average, ending at %d", c.name, mean, splits[len(splits)-1])
		}
		data, _ := os.ReadFile(filepath.Join(dir, c.name+".splits"))
		saved := make([]int32, len(data)/4)
		if _, err := binary.Decode(data, binary.NativeEndian, saved); err != nil || !slices.Equal(saved, splits) {
			t.Errorf("%s: the peers get other rows than we do (%v)", c.name, err)
		}
	}
}
