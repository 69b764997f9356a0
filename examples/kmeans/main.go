// Kmeans clusters the rows of a matrix by Lloyd's algorithm, on any device.
//
//	go run ./examples/kmeans [-device F] [-k N] [-iterations N] [FILE.npy]
//
// It starts with the first k rows as centers, and stops when no row changes its
// cluster. A cluster that is empty keeps its center. The file may hold any real
// type, and all arithmetic is in float64. With no file, it makes its own data.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/anywarp/anywarp/device"
)

var (
	filter     = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")
	k          = flag.Int("k", 10, "the `number` of clusters")
	iterations = flag.Int("iterations", 1000, "the greatest `number` of iterations")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("kmeans: ")
	flag.Parse()
	path := flag.Arg(0)
	if flag.NArg() > 0 { // flags may follow the file, too
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // exits on an error
	}
	if flag.NArg() > 0 {
		log.Fatalf("give one file, not both %s and %s", path, flag.Arg(0))
	}
	if err := run(path); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	if *iterations < 1 {
		return fmt.Errorf("-iterations is %d, and must be at least 1", *iterations)
	}
	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()

	x, err := load(q, path)
	if err != nil {
		return err
	}
	if err := check(x, *k); err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(path, "generated data"), err)
	}

	start := time.Now()
	if err := removeOffset(x); err != nil {
		return err
	}
	c, err := lloyd(x, *k, *iterations)
	if err != nil {
		return err
	}
	fmt.Println("device", q.Device())
	fmt.Printf("time %v for %d iterations over %d points\n", time.Since(start).Round(10*time.Microsecond), c.iterations, x.Shape()[0])
	fmt.Println("sizes", strings.Trim(fmt.Sprint(c.sizes), "[]"))
	fmt.Printf("inertia %.9g\n", c.inertia)
	if !c.converged {
		log.Printf("the labels were still changing after %d iterations; raise -iterations", c.iterations)
	}
	return nil
}
