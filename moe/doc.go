// Package moe runs the routed experts of a mixture-of-experts model, split
// between the CPU and any GPU, as KTransformers' kernel does.
//
// Weights are mapped from a GGUF or safetensors file, and stay quantised. Those
// that fit can be placed on a GPU. The CPU computes the rest while it works:
//
//	model, err := moe.Open("model.gguf")
//	defer model.Close()
//	layer, err := model.Layer(q, 3)
//	err = layer.PlaceBusiest(2 << 30)
//
//	ids, weights, err := moe.Route(layer.Logits(x), moe.Routing{K: 8, Renormalize: true})
//	y, err := layer.Apply(x, ids, weights)
//
// As in package array, calls queue their work and return, and a result that could
// not be made carries the error, so it is safe to use and to free.
package moe
