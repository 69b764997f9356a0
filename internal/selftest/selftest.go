// Package selftest runs the conformance checks outside go test, on a user's device.
//
// That may be a kind of device on which they have never run, and whose driver
// answers a fault by ending the process, or by never answering. So the checks
// run in a worker process, which is replaced after each one that goes wrong.
package selftest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/anywarp/anywarp/device"
)

// A Verdict is how a check ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "passed"
	Skipped Verdict = "skipped"
	Failed  Verdict = "failed"
)

// A Result is the outcome of one check.
type Result struct {
	Name     string   `json:"name"`
	Verdict  Verdict  `json:"outcome"`
	Messages []string `json:"messages,omitempty"`
}

// A Suite is a list of checks, and the way to run them.
type Suite struct {
	Names []string
	// Worker returns a command that calls Serve with the checks from the given one on.
	Worker func(ctx context.Context, first int) *exec.Cmd
	// Patience is how long one check may take.
	Patience time.Duration
	Progress func(Result)

	// Run fills in the rest.
	Device  device.Info
	Results []Result
}

// Run returns an error if some checks could not be run. The results so far stand.
func (s *Suite) Run(ctx context.Context) error {
	for len(s.Results) < len(s.Names) {
		if err := s.runWorker(ctx); err != nil {
			return err
		}
	}
	return nil
}

// runWorker adds at least one result, or fails.
func (s *Suite) runWorker(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	watchdog := time.AfterFunc(s.Patience, func() { stop(fmt.Errorf("there was no answer within %v", s.Patience)) })
	defer watchdog.Stop()

	output, workerEnd := io.Pipe()
	cmd := s.Worker(ctx, len(s.Results))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = workerEnd, workerEnd, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { workerEnd.CloseWithError(cmd.Wait()) }()

	var (
		opened, gaveUp bool
		chatter        []string // from the driver or Go's runtime, during this check
	)
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if m, ok := decode(line); ok {
			watchdog.Reset(s.Patience)
			switch {
			case m.Error != "":
				return errors.New(m.Error)
			case m.Device != nil:
				s.Device, opened = *m.Device, true
			case m.Result != nil:
				gaveUp = s.add(*m.Result, chatter)
			}
			chatter = nil
		} else if line = strings.TrimSpace(line); line != "" && len(chatter) < maxMessages {
			chatter = append(chatter, line)
		}

		switch {
		case err == nil:
			continue
		case parent.Err() != nil:
			return context.Cause(parent)
		case gaveUp || len(s.Results) == len(s.Names):
			return nil
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		default:
			err = fmt.Errorf("the process ended: %w", err)
		}
		if !opened {
			return fmt.Errorf("opening the device: %w\n%s", err, strings.Join(chatter, "\n"))
		}
		s.add(Result{s.Names[len(s.Results)], Failed, []string{err.Error()}}, chatter)
		return nil
	}
}

func (s *Suite) add(r Result, chatter []string) (failed bool) {
	if failed = r.Verdict == Failed; failed {
		r.Messages = append(r.Messages, chatter...)
	}
	s.Results = append(s.Results, r)
	s.Progress(r)
	return failed
}

// marker tells a worker's messages from whatever else its libraries print.
const marker = "anywarp selftest: "

// A message has one field set.
type message struct {
	Error  string
	Device *device.Info
	Result *Result
}

func decode(line string) (m message, ok bool) {
	text, ok := strings.CutPrefix(line, marker)
	return m, ok && json.Unmarshal([]byte(text), &m) == nil
}

func (m message) send(w io.Writer) error {
	text, err := json.Marshal(m)
	if err == nil {
		_, err = fmt.Fprintf(w, "\n%s%s\n", marker, text)
	}
	return err
}
