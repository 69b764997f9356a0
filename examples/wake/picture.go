package main

import (
	"bytes"
	"image/png"
	"os"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/images"
)

// paint colours a field from blue at -1, through white, to red at 1, and solids grey.
func paint(values array.Expr[float32], solid *array.Array[bool]) array.Expr[uint8] {
	red, blue := array.ClipScalar(values, 0, 1), array.ClipScalar(values.Neg(), 0, 1)
	light := array.Scalar[float32](1).Sub(array.Stack(-1, blue, red.Add(blue).MulScalar(0.8), red))
	return array.Where(solid.Slice("..., None"), array.Scalar[uint8](64), array.Cast[uint8](light.MulScalar(255)))
}

func savePNG(path string, pixels array.Expr[uint8]) error {
	picture, err := images.To(pixels, images.RGB)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
