package main

import (
	"cmp"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/moe"
)

// forward sends each row of x to k experts, of which the busiest few are on the device.
func forward(layer *moe.Layer, x array.Operand[float32], k, onDevice int) (*array.Array[float32], error) {
	ids, weights, err := moe.Route(layer.Logits(x), moe.Routing{K: k, Renormalize: true})
	if err != nil {
		return nil, err
	}
	// With several NUMA nodes, Place reads in all the CPU's experts, and a few tokens need only a few.
	if onDevice > 0 {
		chosen, err := ids.ToSlice()
		if err != nil {
			return nil, err
		}
		if err := layer.Place(byUse(chosen, layer.Experts())[:onDevice]...); err != nil {
			return nil, err
		}
	}
	return layer.Apply(x, ids, weights)
}

// byUse returns all the experts, the most often chosen first.
func byUse(chosen []int32, experts int) []int {
	uses, order := make([]int, experts), make([]int, experts)
	for _, id := range chosen {
		uses[id]++
	}
	for id := range order {
		order[id] = id
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(uses[b], uses[a]) })
	return order
}
