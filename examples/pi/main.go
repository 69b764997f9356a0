// Pi estimates π from the area under 1/(1 + x²). It is the README's program.
package main

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func main() {
	q, err := device.Open("") // the best GPU, or else the CPU
	if err != nil {
		log.Fatal(err)
	}
	x := array.Linspace[float32](q, 0, 1, 1_000_000)
	area, err := array.Reciprocal(x.Mul(x).AddScalar(1)).Mean().Item() // one pass, with no temporary arrays
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("pi = %.4f\n", 4*area)
}
