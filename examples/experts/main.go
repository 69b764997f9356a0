// Experts runs one layer's routed experts on rows of floats, partly on a GPU and partly on the CPU.
//
//	go run ./examples/experts [-device F] [-gpu-experts N] -layer L -in X.npy -out Y.npy MODEL.gguf
//
// X holds a token in each row, or is a single row, and Y is float32 of the same shape. A token
// goes to the model's usual number of experts, by the softmax of its router, renormalised.
// The N experts that these tokens use most go to the device.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/moe"
	"github.com/anywarp/anywarp/npy"
)

const usage = "experts [-device F] [-gpu-experts N] -layer L -in X.npy -out Y.npy MODEL.gguf"

var (
	filter     = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")
	gpuExperts = flag.Int("gpu-experts", 0, "how many experts to place on the device")
	layerIndex = flag.Int("layer", 0, "the layer's `number`, from 0")
	in         = flag.String("in", "", "the .npy `file` of tokens")
	out        = flag.String("out", "", "the .npy `file` to write")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("experts: ")
	path, err := parseArguments()
	if err != nil {
		log.Fatalf("%v: %s", err, usage)
	}
	if err := run(path); err != nil {
		log.Fatal(err)
	}
}

func parseArguments() (path string, err error) {
	flag.Parse()
	if path = flag.Arg(0); path != "" { // flags may follow the file, too
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // exits on an error
	}
	if path == "" || flag.NArg() > 0 {
		return "", errors.New("give one model")
	}
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() != "" })
	for _, name := range []string{"layer", "in", "out"} {
		if !given[name] {
			return "", fmt.Errorf("give -%s", name)
		}
	}
	return path, nil
}

func run(path string) error {
	model, err := moe.Open(path)
	if err != nil {
		return err
	}
	defer model.Close() //nolint:errcheck // it was only read
	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()

	layer, err := model.Layer(q, *layerIndex)
	if err != nil {
		return err
	}
	if *gpuExperts < 0 || *gpuExperts > layer.Experts() {
		return fmt.Errorf("-gpu-experts is %d, and must be from 0 to the layer's %d experts", *gpuExperts, layer.Experts())
	}
	k, err := model.ExpertsUsed()
	if err != nil {
		return err
	}
	x, err := load(q, *in, layer.Hidden())
	if err != nil {
		return err
	}
	y, err := forward(layer, x.Reshape(x.Size()/layer.Hidden(), layer.Hidden()), k, *gpuExperts)
	if err != nil {
		return err
	}
	return npy.Save(*out, y.Reshape(x.Shape()...))
}

func load(q *device.Queue, path string, hidden int) (*array.Array[float32], error) {
	dtype, shape, err := npy.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(dtype, "float"):
		return nil, fmt.Errorf("%s holds %s; give float32", path, dtype)
	case len(shape) < 1 || len(shape) > 2 || shape[len(shape)-1] != hidden:
		return nil, fmt.Errorf("%s has shape %v, and the layer takes one row of %d, or a matrix of them", path, shape, hidden)
	}
	return npy.LoadAs[float32](q, path)
}
