package moe_test

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/moe"
)

func Example() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	if err := runLayer(q, "model.gguf"); err != nil {
		fmt.Println(err)
	}
}

func runLayer(q *device.Queue, path string) error {
	model, err := moe.Open(path)
	if err != nil {
		return err
	}
	defer model.Close() //nolint:errcheck // it was only read

	k, err := model.ExpertsUsed()
	if err != nil {
		return err
	}
	layer, err := model.Layer(q, 3)
	if err != nil {
		return err
	}
	if err := layer.PlaceBusiest(2 << 30); err != nil {
		return err
	}

	x, _ := array.Ones[float32](q, 16, layer.Hidden()) // these carry their errors
	ids, weights, _ := moe.Route(layer.Logits(x), moe.Routing{K: k, Renormalize: true})
	y, err := layer.Apply(x, ids, weights)
	fmt.Println(y)
	return err
}

func ExampleRoute() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	odds, _ := array.From(q, []float32{1, 6, 1, 2}, 1, 4)
	ids, weights, err := moe.Route(array.Log(odds), moe.Routing{K: 2, Renormalize: true})
	fmt.Printf("%v %.2f %v\n", ids, weights, err)
	// Output: [[1 3]] [[0.75 0.25]] <nil>
}
