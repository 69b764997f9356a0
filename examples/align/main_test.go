package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("ALIGN_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// save writes a .npy file. The order is Python's False for C's, or True for Fortran's.
func save(t *testing.T, descr, fortran, shape string, data any) string {
	t.Helper()
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, fortran, shape)
	file := bytes.NewBufferString(fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", header))
	if err := binary.Write(file, binary.LittleEndian, data); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "logprobs.npy")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func logs[F float32 | float64](probabilities ...float64) (logs []F) {
	for _, p := range probabilities {
		logs = append(logs, F(math.Log(p)))
	}
	return logs
}

func align(args ...string) (stdout, stderr string, err error) {
	var notes strings.Builder
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ALIGN_TEST_MAIN=1", "ANYWARP_DEVICE=host"), &notes
	output, err := cmd.Output()
	return string(output), notes.String(), err
}

func TestCommand(t *testing.T) {
	matrix := save(t, "<f4", "False", "3, 3", logs[float32](.1, .8, .1, .2, .7, .1, .3, .1, .6))
	fortran := save(t, "<f8", "True", "3, 3", logs[float64](.1, .2, .3, .8, .7, .1, .1, .1, .6))
	const oneTwo = .8*.7*.6 + .8*.1*.6 + .8*.2*.6 + .1*.7*.6 + .8*.1*.3 // 112, 122, 1-2, -12 and 12-
	const logHalf = 0xb98c                                              // log ½ in 16 bits
	for _, test := range []struct {
		args          []string
		probability   float64
		spans, stderr string
	}{
		{[]string{matrix, "1", "2"}, oneTwo, "1 0 2\n2 2 3\n", ""},
		{[]string{fortran, "1", "-device", "sim32", "2"}, oneTwo, "1 0 2\n2 2 3\n", ""},
		{[]string{"-device=sim64", matrix, "1, 2"}, oneTwo, "1 0 2\n2 2 3\n", ""},
		{[]string{matrix, "1", "1"}, .8 * .2 * .1, "1 0 1\n1 2 3\n", ""},
		{[]string{matrix}, .1 * .2 * .3, "", ""},
		{[]string{save(t, "<f2", "False", "1, 2", []uint16{logHalf, logHalf}), "1"}, math.Exp(-0.693359375), "1 0 1\n", ""},
		{[]string{save(t, "<f4", "False", "0, 2", []float32{})}, 1, "", ""},
		{[]string{matrix, "1", "1", "2"}, 0, "", "which is 4, and the matrix has 3"},
		{[]string{save(t, "<f4", "False", "1, 2", logs[float32](1, 0)), "1"}, 0, "", "-Inf"},
		{[]string{save(t, "<f4", "False", "1, 2", []float32{.25, .75}), "1"}, math.Exp(.75), "1 0 1\n", "may not hold log-probabilities"},
	} {
		stdout, stderr, err := align(test.args...)
		first, spans, _ := strings.Cut(stdout, "\n")
		number, labelled := strings.CutPrefix(first, "loss ")
		loss, notNumber := strconv.ParseFloat(number, 64)
		want := -math.Log(test.probability)
		near := loss == want || math.Abs(loss-want) < 1e-5
		if err != nil || !labelled || notNumber != nil || number == "-0" || !near || spans != test.spans ||
			!strings.Contains(stderr, test.stderr) || (stderr == "") != (test.stderr == "") {
			t.Errorf("got %v, %q and %q; want a loss of %v and %+v", err, stdout, stderr, want, test)
		}
	}
}

func TestErrors(t *testing.T) {
	matrix := save(t, "<f4", "False", "1, 2", logs[float32](.5, .5))
	for want, args := range map[string][]string{
		"give a matrix":         nil,
		"absent.npy":            {"absent.npy", "1"},
		"abacus":                {matrix, "1", "-device", "abacus"},
		"token 2 is outside":    {matrix, "2"},
		"token -1 is outside":   {matrix, "1", "-1"},
		"token 0 is the blank":  {matrix, "0"},
		`"a" is not the number`: {matrix, "a"},
		"has the shape [1 1 2]": {save(t, "<f4", "False", "1, 1, 2", []float32{0, 0})},
		"holds int32":           {save(t, "<i4", "False", "1, 2", []int32{0, 0})},
		"no classes":            {save(t, "<f4", "False", "1, 0", []float32{})},
		"frame 1 holds NaN":     {save(t, "<f4", "False", "2, 3", logs[float32](1, 0, 0, .5, .5, math.NaN())), "1"},
		"frame 0 holds +Inf":    {save(t, "<f4", "False", "1, 2", logs[float32](.5, math.Inf(1))), "1"},
	} {
		if stdout, stderr, err := align(args...); err == nil || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q gave %v, %q and %q; want an error with %q", args, err, stdout, stderr, want)
		}
	}
}
