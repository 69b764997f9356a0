package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"net/http"

	"github.com/anywarp/anywarp/array"
)

// An index is a matrix of points, one in each row, that all requests share.
type index struct{ points *array.Array[float32] }

type match struct {
	Row      int64   `json:"row"`
	Distance float32 `json:"distance"`
}

// nearest finds the point that is closest to a query.
func (x index) nearest(query []float32) (m match, err error) {
	// Each request has a queue of its own, which frees the request's arrays as it closes.
	q, err := x.points.Queue().Child()
	if err != nil {
		return m, err
	}
	defer q.Close()

	// An array that could not be made carries the error to its first use.
	v, _ := array.From(q, query)
	squares, _ := array.Square(x.points.Sub(v)).Sum(1).On(q).Eval()
	if m.Row, err = squares.ArgMin().Item(); err != nil {
		return m, err
	}
	m.Distance, err = array.Sqrt(squares.Slice("?", int(m.Row))).Item()
	return m, err
}

// ServeHTTP answers a JSON list of coordinates with a match.
func (x index) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var query []float32
	d := x.points.Shape()[1]
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(1024+64*d))).Decode(&query); err != nil {
		http.Error(w, fmt.Sprintf("send a JSON list of %d numbers: %v", d, err), http.StatusBadRequest)
		return
	}
	if len(query) != d {
		http.Error(w, fmt.Sprintf("send a JSON list of %d numbers, not %d", d, len(query)), http.StatusBadRequest)
		return
	}
	switch m, err := x.nearest(query); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case math.IsInf(float64(m.Distance), 0):
		http.Error(w, "the query is so far from every point that the distance overflows", http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(m); err != nil {
			log.Print(err)
		}
	}
}
