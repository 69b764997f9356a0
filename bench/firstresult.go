package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

const (
	firstResultRow = "first-result"
	// firstResultVariable turns this program into our side of that row. Its
	// value is the device's filter.
	firstResultVariable = "ANYWARP_BENCH_FIRST_RESULT"
	firstResultElements = 1024
)

// exitIfFirstResult prints a fused sum and exits, if that is what the process
// was started for. It is being timed already, so nothing may come before this.
func exitIfFirstResult() {
	filter, ok := os.LookupEnv(firstResultVariable)
	if !ok {
		return
	}
	distance, err := firstSum(filter)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(distance)
	os.Exit(0)
}

func firstSum(filter string) (float32, error) {
	q, err := device.Open(filter)
	if err != nil {
		return 0, err
	}
	a, _ := array.From(q, normals("a", firstResultElements)) // Item returns these errors
	b, _ := array.From(q, normals("b", firstResultElements))
	return array.Square(a.Sub(b)).Sum().Item()
}

func firstResult(w *workload) job {
	want := squaredDistance(normals("a", firstResultElements), normals("b", firstResultElements))
	env := []string{firstResultVariable + "=" + w.queue.Device().Filter}
	run := func() (time.Duration, error) {
		self, err := os.Executable()
		if err != nil {
			return 0, err
		}
		got, elapsed, err := coldStart(env, self)
		if err != nil {
			return 0, err
		}
		return elapsed, compare([]float32{got}, want)
	}
	return job{
		check: func() error { return nil }, // every run checks its own answer
		time:  func() (float64, error) { return w.method.cold().median(run) },
	}
}

// cold returns the method without its warm-up.
func (m method) cold() method { return method{runs: m.runs} }

// coldStart runs a program with empty kernel caches, and returns the number
// that it prints and how long that took to arrive. Exiting is not timed.
func coldStart(env []string, program string, args ...string) (float32, time.Duration, error) {
	cache, err := os.MkdirTemp("", "anywarp-bench-cache")
	if err != nil {
		return 0, 0, err
	}
	defer removeTemporary(cache)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "CUDA_CACHE_PATH="+cache, "CUPY_CACHE_DIR="+cache, "XDG_CACHE_HOME="+cache)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, 0, err
	}

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, failure(ctx, err, "")
	}
	line, readErr := bufio.NewReader(stdout).ReadString('\n')
	elapsed := time.Since(start)
	if err := cmd.Wait(); err != nil || readErr != nil {
		return 0, 0, failure(ctx, err, stderr.String())
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(line), 32)
	return float32(value), elapsed, err
}
