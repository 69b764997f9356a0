package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/anywarp/anywarp/internal/doctor/machine"
	"github.com/anywarp/anywarp/internal/selftest"
)

const (
	// trialCheck compiles a kernel, copies both ways, and compares the answer with Go's.
	trialCheck    = "threads/saxpy"
	trialPatience = time.Minute
	// crashLines is enough to name the signal and the library, and leaves out Go's stacks.
	crashLines = 6
)

// tryDevices loads drivers only in other processes, since a broken one may end or hang its own.
func tryDevices() (trial machine.Trial) {
	self, err := os.Executable()
	var found inventory
	if err == nil {
		found, err = inventoryOf(self)
	}
	if err != nil {
		return machine.Trial{Failure: err.Error()}
	}
	for _, m := range found.Missing {
		if m.Unusable && m.Backend != "level_zero" { // which only repeats OpenCL's reason
			trial.Unusable = append(trial.Unusable, machine.Backend{Name: m.Backend, Reason: m.Reason, Integrated: m.Integrated})
		}
	}
	for _, d := range found.Devices {
		if !strings.HasPrefix(d.Backend, "sim") {
			trial.Devices = append(trial.Devices, machine.Device{Filter: d.Filter, Name: d.Name, Arch: d.Arch, Driver: d.Driver})
		}
	}
	var group errgroup.Group
	group.SetLimit(4)
	for i := range trial.Devices {
		group.Go(func() error {
			trial.Devices[i].Failure = tryDevice(self, trial.Devices[i].Filter)
			return nil
		})
	}
	_ = group.Wait() // failures are results
	return trial
}

func inventoryOf(self string) (found inventory, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), trialPatience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, "devices", "--json")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Run(); ctx.Err() != nil {
		return found, fmt.Errorf("there was no answer within %v", trialPatience)
	} else if err != nil {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return found, fmt.Errorf("the process ended: %w\n%s", err, strings.Join(lines[:min(len(lines), crashLines)], "\n"))
	}
	// Drivers print to standard output too, when asked to log.
	start := max(bytes.Index(stdout.Bytes(), []byte("{\n  \"anywarp_devices\"")), 0)
	return found, json.NewDecoder(bytes.NewReader(stdout.Bytes()[start:])).Decode(&found)
}

func tryDevice(self, filter string) (failure string) {
	suite := selftest.Suite{
		Names: []string{trialCheck}, Patience: trialPatience, Progress: func(selftest.Result) {},
		Worker: selftestWorker(self, filter, "^"+trialCheck+"$"),
	}
	if err := suite.Run(context.Background()); err != nil {
		return err.Error()
	}
	if result := suite.Results[0]; result.Verdict != selftest.Passed {
		return strings.Join(result.Messages, "\n")
	}
	return ""
}
