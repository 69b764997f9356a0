package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

const rows, columns = 500, 3

func newIndex(t *testing.T, filter string, data []float32) index {
	q, err := device.Open(filter)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = q.Close() })
	points, err := array.From(q, data, rows, columns)
	if err != nil {
		t.Fatal(err)
	}
	return index{points}
}

func ask(server *httptest.Server, query []float32) (m match, err error) {
	body, err := json.Marshal(query)
	if err != nil {
		return m, err
	}
	response, err := server.Client().Post(server.URL, "application/json", bytes.NewReader(body))
	if err != nil {
		return m, err
	}
	err = json.NewDecoder(response.Body).Decode(&m)
	return m, errors.Join(err, response.Body.Close())
}

// isNearest allows for rounding, which may decide a near tie either way.
func isNearest(m match, data, query []float32) bool {
	for row := range int64(rows) {
		distance := 0.0
		for j, v := range query {
			distance = math.Hypot(distance, float64(data[row*columns+int64(j)]-v))
		}
		if gap := distance - float64(m.Distance); gap < -1e-6 || row == m.Row && gap > 1e-6 {
			return false
		}
	}
	return 0 <= m.Row && m.Row < rows
}

func TestConcurrentQueries(t *testing.T) {
	const clients, queries = 8, 10
	data := randomFloats(rows * columns)
	for _, filter := range []string{"host", "sim32", "sim64"} {
		t.Run(filter, func(t *testing.T) {
			x := newIndex(t, filter, data)
			q, server := x.points.Queue(), httptest.NewServer(x)
			idle := q.Memory().InUse
			var group sync.WaitGroup
			for range clients {
				group.Go(func() {
					for range queries {
						query := randomFloats(columns)
						if m, err := ask(server, query); err != nil || !isNearest(m, data, query) {
							t.Errorf("query %v: got %+v, %v", query, m, err)
						}
					}
				})
			}
			group.Wait()
			server.Close()

			const perRequest = 4*rows + 4096 // the squares, and a few small arrays
			if m := q.Memory(); m.InUse != idle || m.Peak > idle+clients*perRequest {
				t.Errorf("memory is %+v, from %d bytes in use before any request", m, idle)
			}
		})
	}
}

func TestBadQueries(t *testing.T) {
	x := newIndex(t, "host", randomFloats(rows*columns))
	for body, cause := range map[string]string{
		"":             "EOF",
		"1, 2, 3":      "cannot unmarshal",
		"[1]":          "3 numbers, not 1",
		"[1e30, 0, 0]": "overflows",

		"[" + strings.Repeat("1,", 1000) + "1]": "too large",
	} {
		w := httptest.NewRecorder()
		x.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/nearest", strings.NewReader(body)))
		if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), cause) {
			t.Errorf("%.20q: got %d %q, want 400 and %q", body, w.Code, w.Body, cause)
		}
	}
}
