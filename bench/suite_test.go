package main

import (
	"io"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/tier"
)

func TestMain(m *testing.M) {
	exitIfFirstResult()
	exitIfResident()
	exitIfFakePeer()
	os.Exit(m.Run())
}

// quick returns options that run every row once, at a size that fills no tile.
func quick(t *testing.T) options {
	t.Helper()
	small := size{side: 70, small: 33, calls: 3, steps: 6, corpus: 700, features: 160, speech: speech{items: 2, frames: 9, classes: 7, tokens: 3, arcs: 200}}
	small.mixture = mixture{hidden: 256, intermediate: 256, experts: 4, used: 2, layers: 2, tokens: 3}
	return options{device: "host", files: t.TempDir(), run: regexp.MustCompile(""), gpuSize: small, hostSize: small, method: method{runs: 1}}
}

func open(t *testing.T, filter string) device.Info {
	t.Helper()
	info, err := describe(filter)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func TestGPURowsAreRight(t *testing.T) {
	tier.Slow(t)
	for _, filter := range []string{"host", "sim32"} {
		t.Run(filter, func(t *testing.T) {
			s := newSuite(open(t, filter), quick(t).gpuSize, gpuRows, quick(t))
			if err := s.timeOurs(&journal{progress: io.Discard}); err != nil {
				t.Fatal(err)
			}
			for _, r := range s.results {
				if r.name == "gelu-chain" && r.peak < int64(4*s.size.elements()) {
					t.Errorf("a peak of %d bytes leaves out the result", r.peak)
				}
			}
		})
	}
}

func TestWrongResultFailsOnlyItsRow(t *testing.T) {
	subtract := func(w *workload) job {
		a, b := w.vector("a"), w.vector("b")
		return evaluation[float32]{expr: func() floats { return a.array.Sub(b.array) }, want: elementwiseSum(a, b)}.job(w)
	}
	rows := []row{{name: "bad", ours: subtract}, {name: "good", ours: add}}
	s := newSuite(open(t, "host"), quick(t).hostSize, rows, quick(t))
	err := s.timeOurs(&journal{progress: io.Discard})
	if err == nil || !strings.Contains(err.Error(), "bad: wrong result") {
		t.Errorf("got %v, want a wrong result", err)
	}
	if err := s.results[1].own.err; err != nil {
		t.Errorf("the next row failed: %v", err)
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		name  string
		got   float32
		terms int
		ok    bool
	}{
		{"exact", 100, 0, true},
		{"one ULP from exact", math.Nextafter32(100, 101), 0, false},
		{"rounding in a long sum", 100.01, 1 << 26, true},
		{"a term missing from a long sum", 101, 1 << 26, false},
		{"NaN", float32(math.NaN()), 1, false},
	} {
		err := compare([]float32{c.got}, reference{terms: c.terms, at: func(int) float64 { return 100 }})
		if (err == nil) != c.ok {
			t.Errorf("%s: got %v, want acceptance to be %v", c.name, err, c.ok)
		}
	}
}

func TestMedianIgnoresOutliers(t *testing.T) {
	times := []time.Duration{900, 2, 1, 3, 4}
	ms, err := method{runs: len(times)}.median(func() (next time.Duration, _ error) {
		next, times = times[0], times[1:]
		return next * time.Millisecond, nil
	})
	if ms != 3 || err != nil {
		t.Errorf("got %v, %v; want 3", ms, err)
	}
}
