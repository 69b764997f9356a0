package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("PAGERANK_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func TestCommand(t *testing.T) {
	var ring, tied string
	for i := range 16 {
		ring += fmt.Sprintln(15-i, (16-i)%16)
	}
	for id := range 10 {
		tied += fmt.Sprintln(id, "0.06250000")
	}
	bad := save(t, "1 2\n3\n")
	for _, test := range []struct {
		args           []string
		stdout, stderr string
	}{
		{[]string{save(t, ring)}, tied, ""},
		{[]string{save(t, "7 7"), "-device", "host"}, "7 1.00000000\n", ""},
		{[]string{save(t, "0 18446744073709551615 9")}, "18446744073709551615 0.64912281\n0 0.35087719\n", "others are ignored"},
		{[]string{bad}, "", bad + ": line 2"},
		{nil, "", "give one file"},
		{[]string{bad, bad}, "", "give one file"},
		{[]string{"absent.txt"}, "", "absent.txt"},
		{[]string{"-device", "abacus", save(t, ring)}, "", "abacus"},
	} {
		var stderr strings.Builder
		cmd := exec.Command(os.Args[0], test.args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "PAGERANK_TEST_MAIN=1", "ANYWARP_DEVICE=host"), &stderr
		stdout, err := cmd.Output()
		if string(stdout) != test.stdout || !holds(stderr.String(), test.stderr) || (err != nil) != (test.stdout == "") {
			t.Errorf("got %v, %q and %q; want %+v", err, stdout, stderr.String(), test)
		}
	}
}

func holds(output, part string) bool {
	return strings.Contains(output, part) && (output == "") == (part == "")
}
