package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var planted = []struct {
	name     string
	run      func(t check.T)
	verdict  Verdict
	mentions string
}{
	{"chatters", func(check.T) { fmt.Print("driver says hello") }, Passed, ""},
	{"errs", func(t check.T) { t.Errorf("got %d", 1); t.Skipf("too late") }, Failed, "got 1"},
	{"skips", func(t check.T) { t.Skipf("no room"); t.Errorf("went on") }, Skipped, "no room"},
	{"aborts", func(check.T) { fmt.Fprint(os.Stderr, "Memory access fault"); os.Exit(134) }, Failed, "exit status 134|Memory access fault"},
	{"exits", func(check.T) { os.Exit(0) }, Failed, "the process ended"},
	{"panics", func(check.T) { panic("boom") }, Failed, "panic: boom"},
	{"hangs", func(check.T) { time.Sleep(time.Hour) }, Failed, "no answer within"},
	{"stops", func(t check.T) { t.Fatalf("fatal"); os.Exit(1) }, Failed, "fatal"},
	{"passes", func(check.T) {}, Passed, ""},
}

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "worker" {
		first, _ := strconv.Atoi(os.Args[3])
		var checks []check.Check
		for _, p := range planted[first:] {
			checks = append(checks, check.Check{Name: p.name, Run: func(t check.T, _ *device.Queue) { p.run(t) }})
		}
		if err := Serve(os.Stdout, os.Args[2], checks); err != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func plantedSuite(filter string) *Suite {
	s := &Suite{Patience: 3 * time.Second, Progress: func(Result) {}}
	s.Worker = func(ctx context.Context, first int) *exec.Cmd {
		return exec.CommandContext(ctx, os.Args[0], "worker", filter, strconv.Itoa(first))
	}
	for _, p := range planted {
		s.Names = append(s.Names, p.name)
	}
	return s
}

func TestEveryCheckGetsItsVerdict(t *testing.T) {
	s := plantedSuite("host")
	if err := s.Run(t.Context()); err != nil || len(s.Results) != len(planted) || s.Device.Backend != "host" {
		t.Fatalf("got %v on %v, with error %v", s.Results, s.Device, err)
	}
	for i, want := range planted {
		got := s.Results[i]
		if got.Name != want.name || got.Verdict != want.verdict || !strings.Contains(strings.Join(got.Messages, "|"), want.mentions) {
			t.Errorf("got %+v, want %s %s with %q", got, want.name, want.verdict, want.mentions)
		}
	}
}

func TestDeviceThatDoesNotOpen(t *testing.T) {
	s := plantedSuite("abacus")
	if err := s.Run(t.Context()); err == nil || !strings.Contains(err.Error(), `unknown word "abacus"`) || s.Results != nil {
		t.Errorf("got %v, with error %v", s.Results, err)
	}
}

func TestInterruptKeepsTheResultsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := plantedSuite("host")
	s.Progress = func(r Result) {
		if r.Name == "errs" {
			cancel()
		}
	}
	if err := s.Run(ctx); !errors.Is(err, context.Canceled) || len(s.Results) != 2 {
		t.Errorf("got %v, with error %v", s.Results, err)
	}
}
