// Search serves concurrent nearest-neighbour queries against one array on a device.
//
//	go run ./examples/search [-device F] [-listen ADDRESS] [FILE.npy]
//	curl -d '[0.1, 0.2, 0.3]' http://127.0.0.1:8080/nearest
//
// The file holds a point in each row. With no file, the points are random ones in
// the unit cube. In NumPy, a query is:
//
//	squares = np.square(points - query).sum(1)
//	row = squares.argmin()
//	distance = np.sqrt(squares[row])
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/npy"
)

var (
	filter  = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")
	address = flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("search: ")
	if flag.Parse(); flag.NArg() > 1 {
		log.Fatal("give at most one file, after the flags")
	}
	log.Fatal(serve(flag.Arg(0)))
}

func serve(path string) (err error) {
	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()
	points, err := load(q, path)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return err
	}
	log.Printf("serving points of shape %v from %v at http://%v/nearest", points.Shape(), q.Device(), listener.Addr())
	http.Handle("POST /nearest", index{points})
	return (&http.Server{ReadTimeout: 10 * time.Second}).Serve(listener)
}

func load(q *device.Queue, path string) (*array.Array[float32], error) {
	if path == "" {
		return array.From(q, randomFloats(100_000*3), 100_000, 3)
	}
	points, err := npy.LoadAs[float32](q, path)
	if err != nil {
		return nil, err
	}
	if len(points.Shape()) != 2 || points.Size() == 0 {
		return nil, fmt.Errorf("%s has shape %v; give a matrix with a point in each row", path, points.Shape())
	}
	finite, err := array.IsFinite(points).Min().Item()
	if err == nil && !finite {
		return nil, fmt.Errorf("%s has values that are not finite as float32; drop those rows", path)
	}
	return points, err
}

func randomFloats(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = rand.Float32()
	}
	return values
}
